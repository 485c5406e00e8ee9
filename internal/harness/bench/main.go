//go:build unix

// Command bench times rea against Ghidra's own analyzeHeadless in one run, and prints the ratios.
//
//	go run ./internal/harness/bench [-rows REGEXP] [-n REPETITIONS]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/harness/stock"
	"github.com/rea-conform/rea/provider/ghidra"
)

func main() {
	b := &bench{baselines: map[string]float64{}, site: site{cache: "cache"}}
	ls, _ := exec.LookPath("ls")
	bash, _ := exec.LookPath("bash")
	var names []string
	for _, r := range rows {
		names = append(names, r.name)
	}
	pattern := flag.String("rows", "", "run only the rows whose name matches: "+strings.Join(names, ", "))
	flag.IntVar(&b.repetitions, "n", 3, "repetitions of each run that starts Ghidra; the analysis of the large binary runs once")
	flag.StringVar(&b.rea, "rea", "", "the rea to time (default: built from this checkout)")
	flag.StringVar(&b.small, "small", "fixtures/ledger-arm64-O1", "the small binary")
	flag.StringVar(&b.medium, "medium", ls, "the medium binary")
	flag.StringVar(&b.large, "large", bash, "the large binary")
	flag.StringVar(&b.larger, "larger", "", "a binary of several megabytes, such as libpython, for the row quick-larger")
	flag.StringVar(&b.huge, "huge", "", "a binary of about 100 MB, such as node, for the row quick-huge")
	flag.StringVar(&b.ghidraCLIPath, "ghidra-cli", "", "the command that cargo install ghidra-cli gives, to compare with")
	flag.StringVar(&b.ghidriff, "ghidriff", "", "the command that pip install ghidriff gives, to compare with")
	flag.Func("pair", "two builds of a small program, as OLD,NEW, for the rows diff-list and diff-all", b.pair.set)
	flag.Func("huge-pair", "two builds of about 100 MB, as OLD,NEW, for the row diff-huge", b.hugePair.set)
	flag.Parse()
	if err := b.run(*pattern); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func (b *bench) run(pattern string) error {
	selected, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	if b.repetitions < 1 || !slices.ContainsFunc(rows, func(r row) bool { return selected.MatchString(r.name) }) {
		return errors.New("-rows and -n leave nothing to run")
	}
	ghidraHome, javaHome, err := ghidra.New(ghidra.Options{}).Homes()
	if err != nil {
		return err
	}
	if b.dir, err = os.MkdirTemp("", "rea-bench-"); err != nil {
		return err
	}
	defer os.RemoveAll(b.dir)
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	b.ctx, b.stock = ctx, stock.Headless{Ghidra: ghidraHome, Java: javaHome, Dir: filepath.Join(b.dir, "stock")}
	if b.rea == "" {
		b.rea = filepath.Join(b.dir, "rea")
		if output, err := exec.Command("go", "build", "-o", b.rea, "github.com/rea-conform/rea/cmd/rea").CombinedOutput(); err != nil {
			return fmt.Errorf("building rea: %w\n%s", err, output)
		}
	}
	defer func() {
		b.ctx, b.err = context.Background(), nil
		b.stop()
	}()

	fmt.Printf("%s/%s, %d cores, %s\n\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), filepath.Base(ghidraHome))
	const layout = "%-14s %10s %10s %8s %8s  %-6s %s"
	fmt.Println(strings.TrimSpace(fmt.Sprintf(layout, "row", "time", "baseline", "ratio", "goal", "", "")))
	b.warmUp()
	for _, r := range rows {
		if !selected.MatchString(r.name) {
			continue
		}
		m := r.measure(b)
		if b.err != nil {
			return fmt.Errorf("%s: %w", r.name, b.err)
		}
		if m.baseline == 0 {
			fmt.Printf("%-14s skipped: %s\n", r.name, m.note)
			continue
		}
		verdict := "met"
		switch {
		case r.goal == 0:
			verdict = ""
		case m.missed || m.seconds/m.baseline > r.goal:
			verdict = "MISSED"
		}
		fmt.Println(strings.TrimSpace(fmt.Sprintf(layout, r.name, showTime(m.seconds), showTime(m.baseline), showRatio(m.seconds/m.baseline), showRatio(r.goal), verdict, m.note)))
	}
	return nil
}

func showTime(seconds float64) string {
	if seconds < 1 {
		return fmt.Sprintf("%.2f ms", seconds*1000)
	}
	return fmt.Sprintf("%.2f s", seconds)
}

func showRatio(ratio float64) string {
	switch {
	case ratio == 0:
		return ""
	case ratio < 0.02:
		return fmt.Sprintf("1/%.0f", 1/ratio)
	}
	return fmt.Sprintf("%.3f", ratio)
}
