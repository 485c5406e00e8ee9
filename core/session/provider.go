package session

import (
	"context"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/progress"
)

// Provider is an analysis engine. Its errors should be *fault.Error.
type Provider interface {
	// Describe reports on the installation, for doctor and capabilities.
	Describe() Description
	// Bind commits to the terms for a target. It starts no process and does no
	// analysis, since a cache may yet answer every question. The target may be
	// Absent, in which case its CopyTo gives the error for a call that needs it.
	Bind(t target.Target) (Analysis, error)
}

// Analysis is a provider's view of one target.
type Analysis interface {
	Terms() Terms
	// Call answers one request, starting the engine if need be. The parameters
	// are valid and have their defaults. Reads may run at the same time, but a
	// mutation overlaps no other call.
	Call(ctx context.Context, request Request) (Answer, error)
	// Close releases everything and discards edits. No call is in progress.
	Close() error
}

// Terms are what a provider commits to for one target.
type Terms struct {
	Profile profile.Profile
	Traits  ops.Traits
	// Build fingerprints the adapter and its engine. Only with one are answers kept in a Store.
	// Machines share answers if theirs are equal, so it should come from content, and not from paths or times.
	Build string
	// AppliesAnnotations promises that every answer is given under exactly the Annotations of its Request.
	// Profile is still the plain one.
	AppliesAnnotations bool
}

// Request is one question.
type Request struct {
	Operation  string
	Parameters canon.Value // an object; nil means none
	// Target is the handle of an open target; empty means the last opened. A provider never sees one.
	Target string

	// The session sets these for the provider, and ignores what its own caller put there.
	// Annotations are those of the target's file, if any. A mutation never has them.
	Annotations *annotations.Set
	// Edited, if not nil, is to be told what a mutation has changed, so that the edit can be kept.
	Edited func(annotations.Change)
}

// Answer is what a provider observed. The session makes it a record.
type Answer = evidence.Answer

// Description is the state of a provider's installation.
type Description struct {
	Provider profile.Provider // without a version if none is installed
	Traits   ops.Traits
	// Installed is false when there is no trace of the engine, so that auto may
	// pass it over. An engine that is configured but broken counts as installed.
	Installed bool
	Checks    []Check
}

// Check is one line of `rea doctor`.
type Check struct {
	Name string `json:"name"` // as doctor prints it: "ghidra", "ghidra-java"
	OK   bool   `json:"ok"`
	// Classification is healthy, unsupported_host, missing_dependency, missing_analysis_engine or config_drift.
	Classification string `json:"classification"`
	Detail         string `json:"detail"`
	Remediation    string `json:"remediation,omitzero"`
	// Code is the availability code of a failure, such as not_configured or runtime_missing.
	Code string `json:"-"`
}

// WithProgress returns a context under which providers report long work to report.
func WithProgress(ctx context.Context, report func(phase, text string)) context.Context {
	return progress.With(ctx, report)
}

// Progress tells whoever waits for a call what its provider is doing, such as
// ("analysis", "Decompiler Switch Analysis"). The text may come from the binary.
func Progress(ctx context.Context, phase, text string) { progress.Report(ctx, phase, text) }

// As finds one of the optional interfaces below in a Provider or an Analysis, or in what that wraps.
// So a wrapper forwards none of them: it has a method Unwrap, which returns the Provider or the Analysis inside it.
func As[T any](outer any) (found T, ok bool) {
	if found, ok = outer.(T); ok {
		return found, true
	}
	switch wrapper := outer.(type) {
	case interface{ Unwrap() Provider }:
		return As[T](wrapper.Unwrap())
	case interface{ Unwrap() Analysis }:
		return As[T](wrapper.Unwrap())
	}
	return found, false
}

// Examiner is a Provider with more checks, which only doctor makes. Failing one does not stop it from answering.
type Examiner interface {
	Examine() []Check
}

// Predictor is a Provider that knows its terms for the engine of a saved profile without
// that engine, so that a snapshot can answer on a machine that lacks it.
type Predictor interface {
	Predict(t target.Target, saved profile.Profile) (Terms, error)
}

// Resolver is a Provider that can complete an Absent target from what it holds.
type Resolver interface {
	Resolve(t target.Target) (target.Target, error)
}

// Admitter is an Analysis whose traits declare AdmitsSource. No answer is
// replayed until Admit has succeeded.
type Admitter interface {
	Admit(ctx context.Context) error
}

// Composer is an Analysis that may hold a composed answer whole, with the
// workflow's profile. If it does not, the session asks for the parts.
type Composer interface {
	Composed(ctx context.Context, request Request) (answer Answer, workflow profile.Profile, held bool, err error)
}

// Engine is an Analysis that holds memory between calls, and may go on working after one is cancelled.
type Engine interface {
	// State may be called at any time, even during a call or after Close.
	State() EngineState
	// Stop frees the memory, and the next Call starts the engine again. No call is in progress, and there are no edits.
	Stop() error
}

// EngineState is what an Engine is doing, and what that costs.
type EngineState struct {
	Activity Activity `json:"state"`
	// Phase and Text say how far an analysis is, as for Progress, or why it failed.
	Phase   string `json:"phase,omitzero"`
	Text    string `json:"text,omitzero"`
	Seconds int    `json:"elapsed_seconds,omitzero"` // since the analysis began
	Bytes   int64  `json:"memory_bytes"`             // measured or estimated
}

// Activity is an engine's stage of life.
type Activity string

// The activities.
const (
	Stopped   Activity = "stopped" // or not yet started
	Analysing Activity = "analysing"
	Ready     Activity = "ready"
	Failed    Activity = "failed" // the next call gets the error
)

// Store keeps answers between sessions. It must be safe for concurrent use.
// A failure is never reported: a damaged item is a miss, and Put may do nothing.
type Store interface {
	// Get returns exactly the bytes that Put was given for the key, or false.
	Get(key string) ([]byte, bool)
	Put(key string, record []byte)
}

// TeamStore is a Store that other machines share. A call may wait on a network, so
// a session uses it for the questions that it is asked, and not for the parts of an answer or for a Peek.
type TeamStore interface {
	Get(ctx context.Context, key string) ([]byte, bool)
	Put(ctx context.Context, key string, record []byte)
}
