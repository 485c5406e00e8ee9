package session

import (
	"sync"

	"github.com/rea-conform/rea/core/evidence"
)

// Config is what a session is made from.
type Config struct {
	// Providers are in the order that auto prefers them.
	Providers []Registration
	// Default is the standing choice of provider; empty means auto.
	Default string
	// Store keeps answers between sessions. It may be nil.
	Store Store
	// Team shares answers with other machines. It may be nil, and is used only behind a Store.
	Team TeamStore
	// Notice is told, in one line, what belongs to no answer, as when auto passes over the preferred provider. It may be nil.
	Notice func(line string)
	// EngineMemory is the bytes that all engines may hold before idle ones are stopped. Zero means DefaultEngineMemory.
	EngineMemory int64
	// AnnotationsPath is the annotations file for an OpenRequest that names none, unless it is about another target.
	AnnotationsPath string
	// StateDir is where the edits of a target without such a file are kept. With none they end when it is closed.
	StateDir string
}

// Registration makes a provider available under an id.
type Registration struct {
	ID       string
	Provider Provider
	// OnRequest keeps auto from ever choosing the provider.
	OnRequest bool
}

// Session holds the open targets, each with its cache, and the Evidence gathered
// about all of them. It is safe for concurrent use: calls about one target take
// effect in the order they were made, and reads overlap.
type Session struct {
	config Config
	// arrivals orders all calls. Here a call decides which target it is about, and joins that
	// target's own queue. The writers are the calls that need the Evidence of every target.
	arrivals queue

	mu       sync.Mutex // guards the rest, and the state of each open target
	ledger   evidence.Ledger
	matched  lastMatch
	imported []string              // the bundle files that the ledger took in
	targets  []*openTarget         // the last opened is last
	handles  map[bindingKey]string // of closed targets too, so that no handle ever names another
}

// New returns a session with nothing open.
func New(config Config) *Session { return &Session{config: config, handles: map[bindingKey]string{}} }
