// Package providers assembles the providers that rea ships with, and reports on them.
package providers

import (
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/replay"
)

// Options say how the providers are set up.
type Options struct {
	Transcripts []string // for replay; nil means $REA_TRANSCRIPT, else the built-in recordings
	Record      string   // a transcript to add every provider exchange to
	Ephemeral   bool     // keep nothing about a target, and use nothing that was kept
	Workers     bool     // let Ghidra stay running for later commands
	// Notice is told, a line at a time, what the user should know. It may be nil.
	Notice func(line string)
}

// Config returns the configuration of a session over all the providers. It starts and reads nothing.
func Config(options Options) (session.Config, error) {
	config := session.Config{Default: os.Getenv("REA_ANALYSIS_PROVIDER"), Notice: options.Notice}
	if options.Transcripts == nil {
		options.Transcripts = filepath.SplitList(os.Getenv("REA_TRANSCRIPT"))
	}
	// An MCP client passes variables and flags through no shell.
	var transcripts []string
	for _, path := range options.Transcripts {
		transcripts = append(transcripts, userfile.ExpandHome(path))
	}
	var kept *store.Store
	// A recording must hold what the engine says now, not what it said before.
	if !options.Ephemeral && options.Record == "" {
		var err error
		if kept, err = store.Open(os.Getenv, options.Notice); err != nil {
			return config, err
		}
		config.Store = kept.Answers()
	}
	config.Providers = []session.Registration{
		{ID: ghidra.ID, Provider: ghidra.New(ghidra.Options{Store: kept, Workers: options.Workers})},
		{ID: builtin.ID, Provider: builtin.New()},
		{ID: replay.ID, Provider: replay.New(replay.Options{Transcripts: transcripts}), OnRequest: true},
	}
	if options.Record != "" {
		for i, registration := range config.Providers {
			config.Providers[i].Provider = replay.Record(registration.Provider, userfile.ExpandHome(options.Record))
		}
	}
	return config, nil
}
