package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/provider/ghidra"
)

// cacheStatus is what `rea cache status` prints.
type cacheStatus struct {
	Path       string          `json:"path"`
	LimitBytes int64           `json:"limit_bytes"`
	Answers    store.Usage     `json:"answers"`
	Programs   store.Usage     `json:"programs"`
	Tools      store.Usage     `json:"tools"`
	Workers    []ghidra.Worker `json:"workers"`
}

// cacheChange is what `rea cache stop` and `rea cache clean` print.
type cacheChange struct {
	Path           string `json:"path"`
	StoppedWorkers int    `json:"stopped_workers"`
	RemovedBytes   int64  `json:"removed_bytes"`
}

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cache", Short: "Show or remove what is kept between commands", Example: "  rea cache status", GroupID: fileGroup}
	dispatchOnly(cmd)
	add := func(name, short string, run func(context.Context, *store.Store) error) {
		cmd.AddCommand(&cobra.Command{
			Use: name, Short: short, Example: "  rea cache " + name, Args: argumentCount(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				st, err := store.Open(os.Getenv, a.notice)
				if err != nil {
					return err
				}
				return run(cmd.Context(), st)
			},
		})
	}
	add("status", "Show the stored answers, stored programs and workers", a.showCache)
	add("stop", "Stop every worker", a.stopCache)
	add("clean", "Stop every worker, and remove all that is stored", a.cleanCache)
	return cmd
}

func readCacheStatus(st *store.Store) cacheStatus {
	return cacheStatus{st.Dir(), st.Limit(), st.Usage(store.Answers), st.Usage(store.Programs), st.Usage(store.Tools), ghidra.Workers(st)}
}

func megabytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func (a *app) showCache(_ context.Context, st *store.Store) error {
	status := readCacheStatus(st)
	return a.result(status, func(p *render.Page) {
		p.Say("Folder    %s", status.Path)
		p.Say("Answers   %d (%.1f MB)", status.Answers.Files, megabytes(status.Answers.Bytes))
		p.Say("Programs  %d (%.1f MB)", status.Programs.Files, megabytes(status.Programs.Bytes))
		p.Say("Limit     %.0f MB for the two together", megabytes(status.LimitBytes))
		p.Say("Tools     %.1f MB", megabytes(status.Tools.Bytes))
		p.Say("Workers   %d", len(status.Workers))
		for _, worker := range status.Workers {
			p.Say("  process %d, last used at %s", worker.PID, worker.LastUsed.Format("15:04:05"))
		}
	})
}

func (a *app) stopCache(ctx context.Context, st *store.Store) error {
	stopped, err := ghidra.StopWorkers(ctx, st, os.Getenv)
	if err != nil {
		return err
	}
	return a.result(cacheChange{Path: st.Dir(), StoppedWorkers: stopped}, func(p *render.Page) { p.Say("Workers stopped: %d.", stopped) })
}

func (a *app) cleanCache(ctx context.Context, st *store.Store) error {
	stopped, err := ghidra.StopWorkers(ctx, st, os.Getenv)
	if err != nil {
		return err
	}
	held := readCacheStatus(st)
	if err := st.Clean(); err != nil {
		return fault.File("clean the cache folder", st.Dir(), err)
	}
	change := cacheChange{st.Dir(), stopped, held.Answers.Bytes + held.Programs.Bytes + held.Tools.Bytes}
	return a.result(change, func(p *render.Page) {
		p.Say("Workers stopped: %d. Removed %.1f MB from %s.", stopped, megabytes(change.RemovedBytes), change.Path)
	})
}
