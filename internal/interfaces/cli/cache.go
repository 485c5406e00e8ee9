package cli

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/core/team"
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
	Team       *teamStatus       `json:"team_store"` // null if none is set
}

type teamStatus struct {
	Address  string `json:"address"`
	Folder   string `json:"folder"` // below the address, for this release of rea
	Writable bool   `json:"writable"`
	Readable bool   `json:"readable"`
	Problem  string `json:"problem,omitzero"`
}

// cacheChange is what `rea cache stop` and `rea cache clean` print.
type cacheChange struct {
	Path           string `json:"path"`
	StoppedWorkers int    `json:"stopped_workers"`
	RemovedBytes   int64  `json:"removed_bytes"`
}

func (a *app) cacheCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "cache", Short: "Show, fill or remove what is kept between commands", Example: "  rea cache status", GroupID: fileGroup}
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
	add("status", "Show the stored answers, stored programs, workers and team store", a.showCache)
	cmd.AddCommand(a.warmCommand())
	add("stop", "Stop every worker", a.stopCache)
	add("clean", "Stop every worker, and remove all that is stored on this machine", a.cleanCache)
	return cmd
}

func readCacheStatus(cache registry.Cache) cacheStatus {
	return cacheStatus{cache.Dir(), cache.Limit(), cache.Usage(store.Answers), cache.Usage(store.Programs), cache.Usage(store.Tools), cache.Workers(), nil}
}

func readTeamStatus(ctx context.Context) (*teamStatus, error) {
	shared, err := team.Open(os.Getenv, nil)
	if shared == nil {
		return nil, err
	}
	status := &teamStatus{Address: shared.Address(), Folder: store.TeamFolder(), Writable: shared.Writable(), Readable: true}
	if err := shared.Check(ctx); err != nil {
		status.Readable, status.Problem = false, err.Error()
	}
	return status, ctx.Err()
}

func (t *teamStatus) show(p *render.Page) {
	if t == nil {
		p.Say("Team      none; %s names one", team.Variable)
		return
	}
	access := "read-only"
	if t.Writable {
		access = "uploads allowed"
	}
	p.Say("Team      %s (%s)", t.Address, access)
	p.Say("  this rea shares the folder %s", t.Folder)
	if t.Readable {
		p.Say("  it can be read")
	} else {
		p.Say("  it cannot be read: %s", t.Problem)
	}
}

func megabytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func (a *app) showCache(ctx context.Context, cache registry.Cache) (err error) {
	status := readCacheStatus(cache)
	if status.Team, err = readTeamStatus(ctx); err != nil {
		return err
	}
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
		status.Team.show(p)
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
