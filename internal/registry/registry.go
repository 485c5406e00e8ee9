// Package registry is the one list of a build's providers.
package registry

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/core/team"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/replay"
)

// Registry holds the providers of a build. The zero value holds those that rea ships with.
type Registry struct{ extra []provider.Factory }

// With returns a registry in which auto prefers the given providers to the shipped ones.
func With(extra ...provider.Factory) (Registry, error) {
	taken := append(Registry{}.IDs(), session.Auto)
	for _, factory := range extra {
		switch id := factory.ID; {
		case id == "" || strings.Trim(id, "abcdefghijklmnopqrstuvwxyz0123456789-._") != "":
			return Registry{}, fmt.Errorf("the provider id %q is not made of lower-case letters, digits, hyphens, dots and underscores", id)
		case slices.Contains(taken, id):
			return Registry{}, fmt.Errorf("the provider id %q is taken", id)
		case factory.New == nil:
			return Registry{}, fmt.Errorf("the provider %q has no New function", id)
		}
		taken = append(taken, factory.ID)
	}
	return Registry{extra}, nil
}

func (r Registry) factories(transcripts []string) []provider.Factory {
	return slices.Concat(r.extra, shipped(transcripts))
}

// IDs returns the id of each provider.
func (r Registry) IDs() (ids []string) {
	for _, factory := range r.factories(nil) {
		ids = append(ids, factory.ID)
	}
	return ids
}

// Variables returns the names of the settings that lead to the providers' engines.
func (r Registry) Variables() (names []string) {
	for _, factory := range r.factories(nil) {
		names = append(names, factory.Variables...)
	}
	return names
}

// Options say how the providers are set up.
type Options struct {
	Transcripts []string // for replay; nil means $REA_TRANSCRIPT, else the built-in recordings
	Record      string   // a transcript to add every provider exchange to
	OnMiss      string   // the provider that replay asks for what it lacks; Record then takes only those answers
	Ephemeral   bool     // keep nothing about a target, and use nothing that was kept
	Workers     bool     // let an engine stay running for later commands
	// Notice is told, a line at a time, what the user should know. It may be nil.
	Notice func(line string)
}

// Config returns the configuration of a session over all the providers. It starts and reads nothing.
func (r Registry) Config(options Options) (session.Config, error) {
	config := session.Config{Default: os.Getenv("REA_ANALYSIS_PROVIDER"), Notice: options.Notice}
	if options.Transcripts == nil {
		options.Transcripts = filepath.SplitList(os.Getenv("REA_TRANSCRIPT"))
	}
	// An MCP client passes variables and flags through no shell.
	var transcripts []string
	for _, path := range options.Transcripts {
		transcripts = append(transcripts, userfile.ExpandHome(path))
	}
	if !options.Ephemeral {
		config.StateDir = stateDir()
	}
	host := newHost(options.Notice)
	// A recording must hold what the engine says now, not what it said before.
	if !options.Ephemeral && options.Record == "" {
		var err error
		if host.Store, err = store.Open(host.Getenv, host.Notice); err != nil {
			return config, err
		}
		config.Store, host.Workers = host.Store.Answers(), options.Workers
		shared, err := team.Open(host.Getenv, host.Notice)
		if err != nil {
			return config, err
		}
		if shared != nil {
			host.Store.Join(shared)
			config.Team = store.AnswersOf(shared)
		}
	}
	record, factories := userfile.ExpandHome(options.Record), r.factories(transcripts)
	live := slices.IndexFunc(factories, func(f provider.Factory) bool { return f.ID == options.OnMiss })
	for _, factory := range factories {
		made := factory.New(host)
		if factory.ID == replay.ID && live >= 0 {
			made = replay.New(replay.Options{Transcripts: transcripts, OnMiss: factories[live].New(host), Record: record})
		} else if record != "" {
			made = replay.Record(made, record)
		}
		config.Providers = append(config.Providers, session.Registration{ID: factory.ID, Provider: made, OnRequest: factory.OnRequest})
	}
	return config, nil
}

func newHost(notice func(string)) provider.Host {
	if notice == nil {
		notice = func(string) {}
	}
	return provider.Host{Notice: notice, Getenv: os.Getenv}
}

// Cache is the cache folder, with the workers of every provider.
type Cache struct {
	*store.Store
	host  provider.Host
	pools []provider.WorkerPool
}

// OpenCache returns the cache that the environment names, and touches no file.
func (r Registry) OpenCache(notice func(string)) (c Cache, err error) {
	for _, factory := range r.factories(nil) {
		if factory.Workers != nil {
			c.pools = append(c.pools, factory.Workers)
		}
	}
	c.host = newHost(notice)
	c.Store, err = store.Open(c.host.Getenv, c.host.Notice)
	c.host.Store = c.Store
	return c, err
}

// Workers lists the running workers.
func (c Cache) Workers() (workers []provider.Worker) {
	for _, pool := range c.pools {
		workers = append(workers, pool.List(c.host)...)
	}
	return workers
}

// StopWorkers ends every worker, and returns how many there were. One provider's failure spares no other's workers.
func (c Cache) StopWorkers(ctx context.Context) (stopped int, err error) {
	for _, pool := range c.pools {
		count, failure := pool.Stop(ctx, c.host)
		stopped, err = stopped+count, errors.Join(err, failure)
	}
	return stopped, err
}
