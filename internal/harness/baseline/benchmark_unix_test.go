//go:build unix

package baseline

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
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
	old, fresh := repeatDossiers(b, "12.0.4", 1), repeatDossiers(b, "12.1.4", 1)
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
			b.ReportMetric(float64(size)/1e6, "input-MB")
		})
	}
}

const dossiers = 10_000

// BenchmarkMemory sets the peak memory of diff, with every report written, on four binaries against that on one.
// Each has 10,000 dossiers that all differ.
func BenchmarkMemory(b *testing.B) {
	peak := func(binaries int) float64 {
		old, fresh := repeatDossiers(b, "12.0.4", binaries), repeatDossiers(b, "12.1.4", binaries)
		return peakMegabytes(func() {
			r, err := Diff(b.Context(), old, fresh, DiffOptions{})
			testenv.Must(b, err)
			testenv.Must(b, errors.Join(r.WriteText(io.Discard, false), r.WriteJSON(io.Discard), r.WriteJUnit(io.Discard), r.WriteHTML(io.Discard)))
		})
	}
	for b.Loop() {
		one, four := peak(1), peak(4)
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(one, "MB-for-1")
		b.ReportMetric(four, "MB-for-4")
		b.ReportMetric(four/one, "growth")
	}
}

// peakMegabytes watches how much memory the runtime holds during some work.
func peakMegabytes(work func()) (peak float64) {
	debug.FreeOSMemory()
	done := make(chan struct{})
	var watcher sync.WaitGroup
	watcher.Go(func() {
		samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
		for {
			metrics.Read(samples)
			peak = max(peak, float64(samples[0].Value.Uint64()-samples[1].Value.Uint64())/1e6)
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
		}
	})
	work()
	close(done)
	watcher.Wait()
	return peak
}

// BenchmarkShards checks the first 40 programs in /usr/bin of 20 to 400 KB with the built-in
// provider: whole, and then in four shards, one after another. The merged report must be the whole one.
func BenchmarkShards(b *testing.B) {
	const programs, shards = 40, 4
	found, _ := os.ReadDir("/usr/bin")
	dir, provider := b.TempDir(), builtin.New()
	var targets []target.Target
	for _, file := range found {
		if info, err := file.Info(); err == nil && info.Mode().IsRegular() && info.Size() > 20e3 && info.Size() < 400e3 && len(targets) < programs {
			if t, err := target.Open(filepath.Join("/usr/bin", file.Name()), target.Options{}); err == nil {
				targets = append(targets, t)
			}
		}
	}
	if len(targets) < programs {
		b.Skip("/usr/bin has too few programs")
	}
	_, err := Record(b.Context(), dir, RecordOptions{Provider: provider, Targets: targets, Jobs: runtime.GOMAXPROCS(0)})
	testenv.Must(b, err)
	options := checkOptions(b, provider)
	options.Targets = []string{"/usr/bin"}
	for b.Loop() {
		var whole, slowest cost
		var want string
		var paths []string
		whole.add(func() { want = checkedShard(b, dir, options, 0, 0) })
		for shard := 1; shard <= shards; shard++ {
			var one cost
			one.add(func() { paths = append(paths, checkedShard(b, dir, options, shard, shards)) })
			slowest = cost{max(slowest.wall, one.wall), max(slowest.cpu, one.cpu)}
		}
		merged, err := MergeReports(paths)
		if testenv.Must(b, err); jsonOf(b, merged) != testenv.Content(b, want) {
			b.Fatal("the merged report differs from the whole")
		}
		b.ReportMetric(float64(merged.Len()), "cases")
		b.ReportMetric(0, "ns/op")
		b.ReportMetric(slowest.wall.Seconds()/whole.wall.Seconds(), "x-whole")
		b.ReportMetric(slowest.cpu.Seconds()/whole.cpu.Seconds(), "cpu-x-whole")
	}
}

// repeatDossiers returns a baseline with as many binaries, which differ in their digests alone.
func repeatDossiers(b *testing.B, release string, binaries int) string {
	set, err := transcript.Load([]string{testenv.Root(b, "testdata", "upgrade", release)}, nil)
	testenv.Must(b, err)
	section := set.Sections()[0]
	var real []*transcript.Exchange
	for _, e := range section.Exchanges() {
		if e.Operation == ops.AnalyzeFunction {
			real = append(real, e)
		}
	}
	dir := b.TempDir()
	for binary := range binaries {
		file, err := os.Create(filepath.Join(dir, fmt.Sprint(binary, plainSuffix)))
		testenv.Must(b, err)
		writer := transcript.NewWriter(file)
		section.Target.SHA256 = canon.SHA256(fmt.Sprint(binary))
		writer.Header(&section.Header)
		for i := range dossiers {
			e := *real[i%len(real)]
			e.Parameters = canon.Value(fmt.Sprintf(`{"procedure":"f%05d"}`, i))
			writer.Exchange(&e)
		}
		testenv.Must(b, errors.Join(writer.Flush(), file.Close()))
	}
	return dir
}

func checkSyntax(b *testing.B, dir string) (size int64) {
	file, err := os.Open(filepath.Join(dir, "0"+plainSuffix))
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
