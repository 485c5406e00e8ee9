package provider

import (
	"context"
	"time"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
)

// Factory offers a provider under an id. Help, completion, doctor, MCP and the harness all learn of it from here.
type Factory struct {
	// ID is what --provider takes, and must be the id in the provider's description and profile.
	// It is made of lower-case letters, digits, hyphens, dots and underscores.
	ID string
	// New makes the provider. Nearly every command calls it, so it must start nothing and read no file.
	New func(Host) session.Provider
	// OnRequest keeps auto from ever choosing the provider.
	OnRequest bool
	// Variables name the settings that lead to the engine. The conformance suite passes them on to its scripts.
	Variables []string
	// Workers is set only by a provider that leaves processes running after a command.
	Workers WorkerPool
}

// Host is what one command gives to a provider.
type Host struct {
	// Store is the cache folder. It is nil when nothing may be kept, and nothing that was kept may be used.
	Store *store.Store
	// Workers allows the engine to stay running for later commands. It is never set without a Store.
	Workers bool
	// Notice tells the user something, a line at a time. Standard output is not the provider's to write on.
	Notice func(line string)
	// Getenv reads a setting.
	Getenv func(name string) string
}

// WorkerPool lets `rea cache` show and stop the processes that a provider left running.
type WorkerPool interface {
	List(Host) []Worker
	// Stop ends every worker, busy or not, and returns how many there were.
	Stop(context.Context, Host) (int, error)
}

// Worker is a process that is kept running for later commands.
type Worker struct {
	PID      int       `json:"pid"`
	LastUsed time.Time `json:"last_used"`
}
