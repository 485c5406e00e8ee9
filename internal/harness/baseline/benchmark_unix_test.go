//go:build unix

package baseline

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// cost is time on the clock, and on the processors with that of child processes.
type cost struct{ wall, cpu time.Duration }

func (c *cost) add(work func()) {
	processorTime := func() (total time.Duration) {
		for _, who := range []int{syscall.RUSAGE_SELF, syscall.RUSAGE_CHILDREN} {
			var usage syscall.Rusage
			_ = syscall.Getrusage(who, &usage)
			total += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
		return total
	}
	started, before := time.Now(), processorTime()
	work()
	c.wall, c.cpu = c.wall+time.Since(started), c.cpu+processorTime()-before
}

func (c cost) reportAgainst(b *testing.B, yardstick cost, name string) {
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(c.wall.Seconds()/float64(b.N), "s")
	b.ReportMetric(c.cpu.Seconds()/float64(b.N), "cpu-s")
	b.ReportMetric(c.wall.Seconds()/yardstick.wall.Seconds(), "x-"+name)
	b.ReportMetric(c.cpu.Seconds()/yardstick.cpu.Seconds(), "cpu-x-"+name)
}

// BenchmarkCheck sets a check against analyzeHeadless with a script that decompiles every function.
func BenchmarkCheck(b *testing.B) {
	bare := stock.Headless{Ghidra: os.Getenv("GHIDRA_INSTALL_DIR"), Java: os.Getenv("JAVA_HOME"), Dir: b.TempDir()}
	if bare.Ghidra == "" || bare.Java == "" {
		b.Skip("it needs GHIDRA_INSTALL_DIR and JAVA_HOME")
	}
	small := testenv.Fixture(b, "ledger-x86_64")
	_, err := bare.Run(b.Context(), true, small) // which compiles its script
	testenv.Must(b, err)
	for _, path := range []string{small, "/bin/ls"} {
		b.Run(filepath.Base(path), func(b *testing.B) {
			t, err := target.Open(path, target.Options{})
			if err != nil {
				b.Skip(err)
			}
			dir, provider := b.TempDir(), ghidra.New(ghidra.Options{})
			_, err = Record(b.Context(), dir, RecordOptions{Provider: provider, Targets: []target.Target{t}})
			testenv.Must(b, err)
			options := checkOptions(b, provider)
			options.Targets = []string{path}
			var ours, theirs cost
			for b.Loop() {
				var r *report.Report
				ours.add(func() { r, err = Check(b.Context(), dir, options) })
				if testenv.Must(b, err); r.Status() != report.StatusPassed {
					b.Fatal(report.Counts(r.Summary()))
				}
				theirs.add(func() { _, err = bare.Run(b.Context(), true, path) })
				testenv.Must(b, err)
			}
			ours.reportAgainst(b, theirs, "bare")
		})
	}
}

// BenchmarkDiff compares 10,000 dossiers: those of the recorded upgrade, over and
// over. The yardstick is encoding/json checking the syntax of both files.
func BenchmarkDiff(b *testing.B) {
	old, fresh := repeatDossiers(b, "12.0.4"), repeatDossiers(b, "12.1.4")
	for _, c := range []struct{ name, path string }{{"unchanged", old}, {"upgraded", fresh}} {
		b.Run(c.name, func(b *testing.B) {
			var ours, theirs cost
			var size int64
			for b.Loop() {
				ours.add(func() {
					r, err := Diff(b.Context(), old, c.path, DiffOptions{})
					if testenv.Must(b, err); r.Len() != dossiers {
						b.Fatal(report.Counts(r.Summary()))
					}
					testenv.Must(b, r.WriteText(io.Discard, false))
					b.ReportMetric(float64(r.Summary()[report.Changed]), "changed")
				})
				theirs.add(func() { size = checkSyntax(b, old) + checkSyntax(b, c.path) })
			}
			ours.reportAgainst(b, theirs, "syntax")
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory) // Sys never falls, so it is the peak so far
			b.ReportMetric(float64(memory.Sys)/1e6, "peak-MB")
			b.ReportMetric(float64(size)/1e6, "input-MB")
		})
	}
}

const dossiers = 10_000

func repeatDossiers(b *testing.B, release string) string {
	set, err := transcript.Load([]string{testenv.Root(b, "testdata", "upgrade", release)}, nil)
	testenv.Must(b, err)
	section := set.Sections()[0]
	var real []*transcript.Exchange
	for _, e := range section.Exchanges() {
		if e.Operation == ops.AnalyzeFunction {
			real = append(real, e)
		}
	}
	file, err := os.Create(filepath.Join(b.TempDir(), release+plainSuffix))
	testenv.Must(b, err)
	defer file.Close()
	writer := transcript.NewWriter(file)
	writer.Header(&section.Header)
	for i := range dossiers {
		e := *real[i%len(real)]
		e.Parameters = canon.Value(fmt.Sprintf(`{"procedure":"f%d"}`, i))
		writer.Exchange(&e)
	}
	testenv.Must(b, writer.Flush())
	return file.Name()
}

func checkSyntax(b *testing.B, path string) (size int64) {
	file, err := os.Open(path)
	testenv.Must(b, err)
	defer file.Close()
	lines := bufio.NewScanner(file)
	for lines.Buffer(nil, 1<<24); lines.Scan(); size += int64(len(lines.Bytes())) {
		if !json.Valid(lines.Bytes()) {
			b.Fatal("a line is not JSON")
		}
	}
	return size
}
