package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider"
)

// cacheStatus is what `rea cache status` prints.
type cacheStatus struct {
	Path       string            `json:"path"`
	LimitBytes int64             `json:"limit_bytes"`
	Answers    store.Usage       `json:"answers"`
	Programs   store.Usage       `json:"programs"`
	Tools      store.Usage       `json:"tools"`
	Workers    []provider.Worker `json:"workers"`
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
	add := func(name, short string, run func(context.Context, registry.Cache) error) {
		cmd.AddCommand(&cobra.Command{
			Use: name, Short: short, Example: "  rea cache " + name, Args: argumentCount(0, 0),
			RunE: func(cmd *cobra.Command, _ []string) error {
				cache, err := a.registry.OpenCache(a.notice)
				if err != nil {
					return err
				}
				return run(cmd.Context(), cache)
			},
		})
	}
	add("status", "Show the stored answers, stored programs and workers", a.showCache)
	add("stop", "Stop every worker", a.stopCache)
	add("clean", "Stop every worker, and remove all that is stored", a.cleanCache)
	return cmd
}

func readCacheStatus(cache registry.Cache) cacheStatus {
	return cacheStatus{cache.Dir(), cache.Limit(), cache.Usage(store.Answers), cache.Usage(store.Programs), cache.Usage(store.Tools), cache.Workers()}
}

func megabytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func (a *app) showCache(_ context.Context, cache registry.Cache) error {
	status := readCacheStatus(cache)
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

func (a *app) stopCache(ctx context.Context, cache registry.Cache) error {
	stopped, err := cache.StopWorkers(ctx)
	if err != nil {
		return err
	}
	return a.result(cacheChange{Path: cache.Dir(), StoppedWorkers: stopped}, func(p *render.Page) { p.Say("Workers stopped: %d.", stopped) })
}

func (a *app) cleanCache(ctx context.Context, cache registry.Cache) error {
	stopped, err := cache.StopWorkers(ctx)
	if err != nil {
		return err
	}
	held := readCacheStatus(cache)
	if err := cache.Clean(); err != nil {
		return fault.File("clean the cache folder", cache.Dir(), err)
	}
	change := cacheChange{cache.Dir(), stopped, held.Answers.Bytes + held.Programs.Bytes + held.Tools.Bytes}
	return a.result(change, func(p *render.Page) {
		p.Say("Workers stopped: %d. Removed %.1f MB from %s.", stopped, megabytes(change.RemovedBytes), change.Path)
	})
}
