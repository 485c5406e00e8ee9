package registry

import (
	"context"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
	"github.com/rea-conform/rea/provider/replay"
)

// shipped lists the providers of every rea, in the order that auto prefers them.
func shipped(transcripts []string) []provider.Factory {
	return []provider.Factory{
		// Its workers are among ghidra's.
		{ID: quick.ID, New: func(host provider.Host) session.Provider { return quick.New(newGhidra(host)) }},
		{ID: ghidra.ID, Variables: []string{"GHIDRA_INSTALL_DIR", "JAVA_HOME"}, Workers: ghidraWorkers{}, New: func(host provider.Host) session.Provider {
			return newGhidra(host)
		}},
		{ID: builtin.ID, New: func(provider.Host) session.Provider { return builtin.New() }},
		{ID: replay.ID, OnRequest: true, New: func(provider.Host) session.Provider {
			return replay.New(replay.Options{Transcripts: transcripts})
		}},
	}
}

func newGhidra(host provider.Host) *ghidra.Provider {
	return ghidra.New(ghidra.Options{Store: host.Store, Workers: host.Workers, Getenv: host.Getenv})
}

type ghidraWorkers struct{}

func (ghidraWorkers) List(host provider.Host) (workers []provider.Worker) {
	for _, w := range ghidra.Workers(host.Store) {
		workers = append(workers, provider.Worker{PID: w.PID, LastUsed: w.LastUsed})
	}
	return workers
}

func (ghidraWorkers) Stop(ctx context.Context, host provider.Host) (int, error) {
	return ghidra.StopWorkers(ctx, host.Store, host.Getenv)
}
