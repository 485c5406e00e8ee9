package conformcli

import (
	"errors"
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider/replay"
)

// sweepSettings are the flags that record and check share.
type sweepSettings struct {
	registry    registry.Registry
	providerID  string
	transcripts []string
	function    pattern
	part        shard
	jobs        jobCount
}

func sweepFlags(cmd *cobra.Command, known registry.Registry, defaultProvider string) *sweepSettings {
	// Each Ghidra uses several cores, and a share of the memory.
	s := &sweepSettings{registry: known, jobs: jobCount(min(max(runtime.GOMAXPROCS(0)/4, 1), 3))}
	flags := cmd.Flags()
	flags.StringVar(&s.providerID, "provider", "", "the provider to ask: "+providers.Choices(known.IDs())+" (default: "+defaultProvider+")")
	completeProviders(cmd, known)
	flags.StringArrayVar(&s.transcripts, "transcript", nil, "`PATH` of a transcript or baseline for the replay provider")
	flags.Var(&s.function, "function", "only the functions whose name or entry address matches")
	flags.Var(&s.part, "shard", "do only part I of N, such as 2/4, so that several machines can share the work")
	flags.Var(&s.jobs, "jobs", "how many binaries to analyse at once")
	return s
}

func completeProviders(cmd *cobra.Command, known registry.Registry) {
	_ = cmd.RegisterFlagCompletionFunc("provider", cobra.FixedCompletions(known.IDs(), cobra.ShellCompDirectiveNoFileComp))
}

func (s *sweepSettings) selection() baseline.Selection {
	return baseline.Selection{Function: s.function.Regexp, Shard: s.part.index, Shards: s.part.count}
}

// config sets up providers that use no stored answer, stored program or worker.
func (s *sweepSettings) config(cmd *cobra.Command) (session.Config, error) {
	options := registry.Options{Transcripts: s.transcripts, Ephemeral: true, Notice: func(line string) { fmt.Fprintln(cmd.ErrOrStderr(), display.Escape(line)) }}
	if s.transcripts != nil && s.providerID != replay.ID {
		return session.Config{}, errors.New("--transcript works only with the replay provider, so it needs --provider replay")
	}
	return s.registry.Config(options)
}

// chosenProvider returns the provider that was named, or else the general one that rea would bind to a target.
func (s *sweepSettings) chosenProvider(cmd *cobra.Command, request session.OpenRequest) (session.Provider, error) {
	config, err := s.config(cmd)
	if err != nil {
		return nil, err
	}
	for i, candidate := range config.Providers {
		// One provider sweeps all the targets, and a specialist suits only some.
		if _, specialist := session.As[session.Specialist](candidate.Provider); specialist {
			config.Providers[i].OnRequest = true
		}
	}
	probe := session.New(config)
	request.ProviderID = s.providerID
	if _, err := probe.Open(cmd.Context(), request); err != nil {
		return nil, err
	}
	status, err := probe.Status(cmd.Context())
	chosen, notFound := config.Find(status.ProviderID)
	return chosen.Provider, errors.Join(err, notFound, probe.Close(cmd.Context()))
}
