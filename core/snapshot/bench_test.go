package snapshot_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime/debug"
	"runtime/metrics"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay"
)

// BenchmarkFile saves and fully checks files that hold one recorded dossier under many names.
func BenchmarkFile(b *testing.B) {
	dossier := recordedDossier(b)
	for _, entries := range []int{snapshot.MaxEntries / 10, snapshot.MaxEntries} {
		s, path := snapshot.Repeating(b, dossier, entries), filepath.Join(b.TempDir(), "snapshot.json")
		receipt, err := s.Write(path, true)
		if err != nil {
			b.Fatal(err)
		}
		measure := func(name string, step func() error) {
			b.Run(fmt.Sprint(name, "/", entries), func(b *testing.B) {
				b.SetBytes(receipt.Bytes)
				var peak uint64
				for b.Loop() {
					b.StopTimer()
					debug.FreeOSMemory()
					b.StartTimer()
					peak = max(peak, peakGrowth(b, step))
				}
				b.ReportMetric(float64(peak)/float64(receipt.Bytes), "memory/file")
			})
		}
		measure("save", func() error { _, err := s.Write(path, true); return err })
		measure("check", func() error { _, err := snapshot.Read(path); return err })
	}
}

// BenchmarkHit sets a hit in a file that has been checked before against hashing the file.
func BenchmarkHit(b *testing.B) {
	s, path := snapshot.Repeating(b, recordedDossier(b), snapshot.MaxEntries/2), filepath.Join(b.TempDir(), "snapshot.json")
	receipt, err := s.Write(path, true)
	testenv.Must(b, err)
	memory, wanted := snapshot.MapMemory{}, s.Entries()[len(s.Entries())-1]
	hit := func() {
		f, err := snapshot.Recall(path, memory)
		testenv.Must(b, err)
		var table snapshot.Table
		if table.Import(f.Snapshot); table.Lookup(wanted.QueryID).ID != wanted.Record.ID {
			b.Fatal("another record")
		}
	}
	hit()
	b.SetBytes(receipt.Bytes)
	var hashing time.Duration
	for b.Loop() {
		hit()
		b.StopTimer()
		start := time.Now()
		file, err := os.Open(path)
		testenv.Must(b, err)
		_, err = io.Copy(sha256.New(), file)
		testenv.Must(b, errors.Join(err, file.Close()))
		hashing += time.Since(start)
		b.StartTimer()
	}
	b.ReportMetric(float64(b.Elapsed())/float64(hashing), "hit/hashing")
}

func recordedDossier(b *testing.B) evidence.Answer {
	t, err := target.Open(testenv.Fixture(b, "ledger-arm64-O1"), target.Options{})
	if err != nil {
		b.Fatal(err)
	}
	analysis, err := replay.New(replay.Options{}).Bind(t)
	if err != nil {
		b.Fatal(err)
	}
	defer analysis.Close()
	answer, err := analysis.Call(b.Context(), session.Request{Operation: ops.AnalyzeFunction, Parameters: canon.Value(`{"procedure":"_percent_change"}`)})
	if err != nil {
		b.Fatal(err)
	}
	return answer
}

// peakGrowth returns how far the heap grew while step ran.
func peakGrowth(b *testing.B, step func() error) uint64 {
	heap := func() uint64 {
		sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before, done := heap(), make(chan error)
	go func() { done <- step() }()
	for peak := before; ; {
		select {
		case err := <-done:
			if err != nil {
				b.Fatal(err)
			}
			return max(peak, heap()) - before
		case <-time.After(2 * time.Millisecond):
			peak = max(peak, heap())
		}
	}
}
