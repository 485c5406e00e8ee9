package conform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/harness/script"
	"github.com/rea-conform/rea/provider/replay"
)

// DefaultTimeout is how long a script may run. It is meant to end a hang, on any machine and provider.
const DefaultTimeout = 5 * time.Minute

// Options say what to run. Only Rea is required.
type Options struct {
	Rea       string   // path of the rea to test
	Providers []string // ids; none means replay
	// Variables name the settings that lead to an outside provider's engine. Scripts get them from this process.
	Variables []string
	// Dirs are folders of scripts, each with its golden files in ../golden. None means the built-in suite.
	Dirs []string
	// Run keeps the cases whose name, PROVIDER/SCRIPT, it matches.
	Run *regexp.Regexp
	// Shard and Shards keep part number Shard, from 1, of Shards equal parts.
	Shard, Shards int
	// KnownFailing is the path of a file that lists cases which are expected to fail.
	KnownFailing string
	Update       bool // rewrite golden files; it needs Dirs
	Jobs         int  // scripts at a time; zero means one for each processor
	Timeout      time.Duration
	// Progress is told after each case how many are done. Calls do not overlap. It may be nil.
	Progress func(done, total int)
}

// Run runs the suite. An error means that it could not; failed scripts are in the report.
// If ctx ends, the report keeps the finished cases, and the rest could not run.
func Run(ctx context.Context, options Options) (*report.Report, error) {
	s, err := open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer s.close()
	r := &report.Report{Command: "run", Subject: "on " + strings.Join(s.Providers, ", "), Cases: make([]report.Case, len(s.cases))}
	if s.Shards > 0 {
		r.Shard = &report.Shard{Index: s.Shard, Count: s.Shards, Plan: s.plan}
	}
	var running errgroup.Group
	running.SetLimit(cmp.Or(s.Jobs, runtime.GOMAXPROCS(0)))
	var counting sync.Mutex
	done := 0
	for i, c := range s.cases {
		running.Go(func() error {
			if ctx.Err() == nil {
				r.Cases[i] = s.run(ctx, c)
			}
			if ctx.Err() != nil {
				r.Cases[i] = report.Case{Group: c.Provider.ID, Name: c.scriptName(), Verdict: report.Broken, Reason: "the run was interrupted"}
			}
			counting.Lock()
			defer counting.Unlock()
			done++
			if s.Progress != nil {
				s.Progress(done, len(s.cases))
			}
			return nil
		})
	}
	return r, running.Wait()
}

// Test runs the suite as parallel subtests named PROVIDER/SCRIPT.
func Test(t *testing.T, options Options) {
	t.Helper()
	s, err := open(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.close)
	for _, c := range s.cases {
		t.Run(c.name(), func(t *testing.T) {
			t.Parallel()
			switch outcome := s.run(t.Context(), c); {
			case outcome.Fails():
				t.Errorf("%s\n%s", outcome.Reason, outcome.Output)
			case outcome.Known != "":
				t.Skipf("known to fail: %s", outcome.Known)
			case outcome.Verdict == report.Skipped:
				t.Skip(outcome.Reason)
			}
		})
	}
}

// suite is a selection of cases, ready to run.
type suite struct {
	Options
	folder  string // temporary
	sandbox *script.Sandbox
	cases   []scriptCase
	plan    string // the digest of the names of all shards' cases
}

func open(ctx context.Context, options Options) (*suite, error) {
	switch {
	case options.Rea == "":
		return nil, errors.New("the path of the rea to test is missing")
	case options.Update && len(options.Dirs) == 0:
		return nil, errors.New("the built-in golden files cannot be updated; name a folder of scripts, such as testdata/scripts")
	case options.Jobs < 0 || options.Timeout < 0:
		return nil, errors.New("neither the number of jobs nor the timeout can be negative")
	case options.Shards != 0 && (options.Shard < 1 || options.Shard > options.Shards):
		return nil, fmt.Errorf("there is no shard %d of %d", options.Shard, options.Shards)
	}
	if len(options.Providers) == 0 {
		options.Providers = []string{replay.ID}
	}
	options.Providers = slices.Compact(slices.Sorted(slices.Values(options.Providers)))
	folder, err := os.MkdirTemp("", "rea-conform-")
	if err != nil {
		return nil, err
	}
	s := &suite{Options: options, folder: folder}
	if err := s.prepare(ctx); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *suite) close() { os.RemoveAll(s.folder) }

func (s *suite) prepare(ctx context.Context) error {
	ctx, cancel := withTimeout(ctx, max(s.Timeout, DefaultTimeout))
	defer cancel()
	found, err := stageScripts(s.folder, s.Dirs)
	if err != nil {
		return err
	}
	rea, err := engine.Find(s.Rea)
	if err != nil {
		return err
	}
	if s.sandbox, err = script.NewSandbox(s.folder, rea, s.Variables, s.Update); err != nil {
		return err
	}
	for _, id := range s.Providers {
		provider, err := s.sandbox.Provider(ctx, id)
		if err != nil {
			return err
		}
		for _, c := range found {
			c.Provider = provider
			s.cases = append(s.cases, c)
		}
	}
	if s.KnownFailing != "" {
		if err := markKnown(s.cases, s.KnownFailing); err != nil {
			return err
		}
	}
	return s.narrow()
}

func withTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, fmt.Errorf("the timeout of %v has passed", timeout))
}

// narrow keeps the cases that the filter and the shard select.
func (s *suite) narrow() error {
	if s.Run != nil {
		if s.cases = slices.DeleteFunc(s.cases, func(c scriptCase) bool { return !s.Run.MatchString(c.name()) }); len(s.cases) == 0 {
			return fmt.Errorf("no case matches %s; cases are named PROVIDER/SCRIPT", s.Run)
		}
	}
	if s.Shards == 0 {
		return nil
	}
	var names []string
	for _, c := range s.cases {
		names = append(names, c.name())
	}
	s.plan = canon.Hash(names)
	var part []scriptCase
	for i := s.Shard - 1; i < len(s.cases); i += s.Shards {
		part = append(part, s.cases[i])
	}
	if part == nil {
		return fmt.Errorf("shard %d/%d is empty: there are only %d cases", s.Shard, s.Shards, len(s.cases))
	}
	s.cases = part
	return nil
}
