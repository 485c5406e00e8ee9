package cli

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"sync"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/render"
)

// warmReport is what `rea cache warm` prints.
type warmReport struct {
	Files []warmedFile `json:"files"`
}

type warmedFile struct {
	Path string `json:"path"`
	session.Warmed
	Error *fault.Error `json:"error,omitzero"`
}

// notWarmed is the outcome of a file with an error.
const notWarmed session.Origin = "failed"

func (a *app) warmCommand() *cobra.Command {
	var flags targetFlags
	var jobs int
	cmd := &cobra.Command{
		Use: "warm PATH...", Short: "Analyse binaries now, so that later questions need not wait", Args: argumentCount(1, math.MaxInt),
		Example: "  rea cache warm build/bin\n  REA_TEAM_STORE_WRITE=1 rea cache warm --jobs 4 release/",
		RunE: func(cmd *cobra.Command, args []string) error {
			if jobs < 1 {
				return usageError(cmd, "The flag --jobs takes a number from 1, not %d.", jobs)
			}
			w := &warming{output: a.output, flags: &flags}
			w.tell = onceEach(w.notice)
			var err error
			if w.config, err = flags.config(w.tell); err != nil {
				return err
			}
			if w.config.Store == nil {
				return fault.New(fault.ConfigurationInvalid, "REA_EPHEMERAL is set, so nothing would be kept.").Remedy("Unset it.")
			}
			paths, err := target.Find(args...)
			if err != nil {
				return err
			}
			if err := w.all(cmd.Context(), paths, jobs); err != nil {
				return err
			}
			return w.report()
		},
	}
	flags.addChoice(cmd, a.registry)
	flags.addReading(cmd)
	cmd.Flags().IntVar(&jobs, "jobs", 1, "How many files to analyse at once, each in a Ghidra of its own")
	return cmd
}

// warming is one run of `rea cache warm`.
type warming struct {
	*output
	flags  *targetFlags
	config session.Config
	files  []warmedFile
	tell   func(line string) // says once what each file's session would say again

	mu   sync.Mutex
	done int
}

// all goes on past a file that fails, but not past a fault that every file would meet.
func (w *warming) all(ctx context.Context, paths []string, jobs int) error {
	w.files = make([]warmedFile, len(paths))
	group, shown := errgroup.WithContext(ctx)
	group.SetLimit(jobs)
	shown, stop := w.showProgress(shown)
	defer stop()
	for i := 0; i < len(paths) && shown.Err() == nil; i++ {
		group.Go(func() error {
			began, file := time.Now(), &w.files[i]
			warmed, err := w.one(shown, paths[i])
			if shown.Err() != nil || fault.Is(err, fault.ProviderUnavailable) || fault.Is(err, fault.ConfigurationInvalid) || fault.Is(err, fault.CapabilityUnavailable) {
				return err
			}
			if *file = (warmedFile{Path: paths[i], Warmed: warmed}); err != nil {
				file.Warmed, file.Error = session.Warmed{Origin: notWarmed}, fault.From(err)
			}
			w.finished(file, time.Since(began))
			return nil
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

func (w *warming) one(ctx context.Context, path string) (session.Warmed, error) {
	s := session.New(w.config)
	if _, err := s.Open(ctx, w.flags.request(path)); err != nil {
		return session.Warmed{}, err
	}
	warmed, err := s.Warm(ctx, "")
	return warmed, firstOf(w.tell, err, s.Close(context.WithoutCancel(ctx)))
}

func (w *warming) finished(file *warmedFile, took time.Duration) {
	outcome := string(file.Origin)
	if file.Origin == session.Analysed {
		outcome += fmt.Sprintf(" in %.1f s", took.Seconds())
	}
	if file.Shared && file.Origin != session.Fetched {
		outcome += ", and in the team store"
	}
	w.mu.Lock()
	defer w.mu.Unlock()
	w.done++
	w.notice(fmt.Sprintf("[%d/%d] %s: %s", w.done, len(w.files), file.Path, outcome))
}

func (w *warming) report() error {
	counts, shared := map[session.Origin]int{}, 0
	for _, file := range w.files {
		if counts[file.Origin]++; file.Shared {
			shared++
		}
	}
	err := w.result(warmReport{w.files}, func(p *render.Page) {
		for _, file := range w.files {
			if file.Error != nil {
				p.Say("%s: %s", file.Path, file.Error.Message)
			}
		}
		p.Say("Analysed: %d. Fetched: %d. Already stored: %d. Failed: %d.", counts[session.Analysed], counts[session.Fetched], counts[session.Stored], counts[notWarmed])
		if w.config.Team != nil {
			p.Say("Programs in the team store: %d of %d.", shared, len(w.files))
		}
	})
	if err == nil && counts[notWarmed] > 0 {
		return exitStatus(1)
	}
	return err
}
