package builtin

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/internal/testenv"
)

// cost is what some child processes took.
type cost struct{ wall, cpu time.Duration }

func measure(run func()) cost {
	children := func() time.Duration {
		var usage syscall.Rusage
		_ = syscall.Getrusage(syscall.RUSAGE_CHILDREN, &usage) // it fails only for a wrong argument
		return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
	}
	start, before := time.Now(), children()
	run()
	return cost{time.Since(start), children() - before}
}

// dossierAgainst times a whole `rea function` command, with nothing cached, and
// reports how many times longer the yardstick takes.
func dossierAgainst(b *testing.B, path string, yardstick func()) {
	rea := filepath.Join(b.TempDir(), "rea")
	if log, err := exec.Command("go", "build", "-o", rea, testenv.Root(b, "cmd", "rea")).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, log)
	}
	var ours []cost
	var peak int64
	for b.Loop() {
		function := exec.Command(rea, "function", path, "main", "--provider", ID, "--ephemeral", "--format", "json")
		ours = append(ours, measure(func() {
			if err := function.Run(); err != nil {
				b.Fatalf("%v: %v", function, err)
			}
		}))
		peak = max(peak, int64(function.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)<<10) //nolint:unconvert // it is narrower on 32-bit hosts
	}
	theirs := measure(yardstick)
	median := func(part func(cost) time.Duration) float64 {
		return slices.Sorted(slices.Values(testenv.Column(ours, part)))[len(ours)/2].Seconds()
	}
	wall, cpu := median(func(c cost) time.Duration { return c.wall }), median(func(c cost) time.Duration { return c.cpu })
	b.ReportMetric(wall, "s")
	b.ReportMetric(cpu, "cpu-s")
	b.ReportMetric(theirs.wall.Seconds()/wall, "x-faster")
	b.ReportMetric(theirs.cpu.Seconds()/cpu, "x-less-cpu")
	b.ReportMetric(float64(peak)/float64(fileSize(b, path)), "peak/file")
}

func setting(b *testing.B, name string) string {
	value := os.Getenv(name)
	if value == "" {
		b.Skipf("%s is not set", name)
	}
	return value
}

func BenchmarkDossierAgainstGhidra(b *testing.B) {
	headless := stock.Headless{Ghidra: setting(b, "GHIDRA_INSTALL_DIR"), Java: setting(b, "JAVA_HOME"), Dir: b.TempDir()}
	ls, err := exec.LookPath("ls")
	testenv.Must(b, err)
	analyse := func(path string) {
		_, err := headless.Run(b.Context(), false, path)
		testenv.Must(b, err)
	}
	// The first run compiles the script, which a regular user does not wait for.
	analyse(testenv.Fixture(b, "seh-x86.exe"))
	dossierAgainst(b, ls, func() { analyse(ls) })
}

func BenchmarkDossierAgainstObjdump(b *testing.B) {
	path := setting(b, "REA_TEST_LARGE_BINARY")
	dossierAgainst(b, path, func() { testenv.Must(b, exec.Command("objdump", "-d", path).Run()) })
}

// BenchmarkFirstQuestion times the Go API from an unopened file to one answer.
func BenchmarkFirstQuestion(b *testing.B) {
	path := setting(b, "REA_TEST_LARGE_BINARY")
	main := ask[string](open(b, path), ops.ProcedureAddress, args{"procedure": "main"})
	for _, q := range []struct {
		operation string
		args
	}{
		{ops.ReadBytes, args{"address": main}},
		{ops.ProcedureAssembly, args{"procedure": "main"}},
		{ops.SearchStrings, args{"pattern": "usage"}},
		{ops.AnalyzeFunction, args{"procedure": "main"}},
		{ops.ListProcedures, nil},
	} {
		b.Run(q.operation, func(b *testing.B) {
			for b.Loop() {
				open(b, path).answer(q.operation, q.args)
			}
		})
	}
}

func BenchmarkNextDossier(b *testing.B) {
	s := open(b, setting(b, "REA_TEST_LARGE_BINARY"))
	functions := testenv.Column(s.ownFunctions(), func(row result.ProcedureRow) string { return row.Address })
	s.dossier(functions[0])
	const stride = 7919 // spreads the questions over the file
	for i := 0; b.Loop(); i += stride {
		s.answer(ops.AnalyzeFunction, args{"procedure": functions[i%len(functions)]})
	}
}
