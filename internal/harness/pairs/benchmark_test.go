package pairs

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

// BenchmarkList reports the time to list the changes of each pair in REA_DIFF_PAIRS, as a multiple of the time to list the functions of one build.
func BenchmarkList(b *testing.B) {
	for _, folder := range filepath.SplitList(os.Getenv("REA_DIFF_PAIRS")) {
		b.Run(filepath.Base(folder), func(b *testing.B) {
			var listing time.Duration
			for b.Loop() {
				b.StopTimer()
				start := time.Now()
				s, _ := open(b, filepath.Join(folder, "old"))
				_, err := s.Execute(b.Context(), session.Request{Operation: ops.ListProcedures})
				testenv.Must(b, err)
				listing += time.Since(start)
				b.StartTimer()
				s, handles := open(b, filepath.Join(folder, "old"), filepath.Join(folder, "new"))
				_, err = s.CompareBinaries(b.Context(), canon.MustMarshal(ops.CompareParams{Old: handles[0], New: handles[1]}))
				testenv.Must(b, err)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(listing), "x-list-procedures")
		})
	}
}
