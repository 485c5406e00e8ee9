package transcript_test

import (
	"fmt"
	"runtime"
	"testing"
	"time"

	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// BenchmarkOneQuestion opens an indexed file of made-up answers and finds one, against reading the file through.
func BenchmarkOneQuestion(b *testing.B) {
	for _, megabytes := range []int{16, 128} {
		b.Run(fmt.Sprint(megabytes, "MB"), func(b *testing.B) {
			h, all := header("app"), functions(100*megabytes, 10_000)
			paths, q := []string{compressedFile(b, compressed(b, h, all...))}, all[len(all)/2].Question
			start := time.Now()
			for _, err := range transcript.Entries(paths, nil) {
				testenv.Must(b, err)
			}
			through := time.Since(start)
			runtime.GC()
			b.ReportAllocs()
			for b.Loop() {
				var a transcript.Archive
				testenv.Must(b, a.Read(b.Context(), paths, nil))
				if l, err := a.Part(h).Find(q); l == nil {
					b.Fatal("no answer:", err)
				}
				testenv.Must(b, a.Close())
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N)/float64(through), "find/read")
		})
	}
}
