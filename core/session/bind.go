package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// Auto is the provider id that leaves the choice to the session.
const Auto = "auto"

// binding ties a target to a provider and its terms. Once in use it is replaced and never changed,
// so a call keeps the one that it was decided under.
type binding struct {
	target     target.Target
	providerID string
	source     string
	analysis   Analysis
	terms      Terms
	readsFrom  string // the path that the analysis was bound to

	// With a file, the profile in terms is that of the annotations, which are what the file last said.
	file        *annotations.File
	annotations *annotations.Set
	plain       profile.Profile

	queryID func(operation string, parameters canon.Value) snapshot.QueryID
}

// bindingKey is equal for two bindings that are one open target.
type bindingKey struct {
	target.Identity
	providerID, profile, annotationsPath string
}

func (b *binding) key() bindingKey {
	key := bindingKey{Identity: b.target.Identity, providerID: b.providerID, profile: b.plain.Digest}
	if b.file != nil {
		key.annotationsPath = b.file.Path()
	}
	return key
}

// usesDebugFile reads that from the profile, where a provider that uses one must have its digest.
func (b *binding) usesDebugFile() bool { return b.terms.Profile.Parameters.Get("debug_file") != nil }

// debugFileNotes are the limitations of an overview whose target names a debug file that is not used.
func (b *binding) debugFileNotes() []string {
	if b.target.DebugFileName == "" || b.usesDebugFile() {
		return nil
	}
	return []string{fmt.Sprintf("%sThe binary names the debug file %q, which is not used. The provider ghidra takes a matching one from beside the binary, or from --debug-file.",
		result.NotePrefix, b.target.DebugFileName)}
}

func (s *Session) bind(request OpenRequest) (*binding, error) {
	t, err := target.Open(request.Path, request.Options)
	if err != nil {
		return nil, err
	}
	if t.Absent() && request.Snapshot != nil {
		return s.bindHeld(t, request)
	}
	chosen, source, err := s.choose(t, request)
	if err != nil {
		return nil, err
	}
	if t.Absent() {
		resolver, resolves := As[Resolver](chosen.Provider)
		if !resolves {
			return nil, t.NeedBytes()
		}
		if t, err = resolver.Resolve(t); err != nil {
			return nil, err
		}
	}
	analysis, err := chosen.Provider.Bind(t)
	if predictor, ok := As[Predictor](chosen.Provider); ok && request.Snapshot != nil && fault.Is(err, fault.ProviderUnavailable) {
		stand := offline{unavailable: err}
		stand.terms, err = predictor.Predict(t, request.Snapshot.Binding().Profile)
		stand.terms.AppliesAnnotations = true
		stand.terms.Build = "" // no engine, so no stored answers either
		analysis = stand
	}
	if err != nil {
		return nil, err
	}
	return &binding{target: t, providerID: chosen.ID, source: source, analysis: analysis, terms: analysis.Terms()}, nil
}

// choose picks the provider, and says on whose word.
func (s *Session) choose(t target.Target, request OpenRequest) (chosen Registration, source string, err error) {
	id, source := s.wanted(request)
	if id == Auto {
		chosen, err = s.chooseAutomatically(t, request.Snapshot)
	} else {
		chosen, err = s.config.Find(id)
	}
	return chosen, source, err
}

// wanted returns the id of the provider that was asked for, which may be Auto, and on whose word.
func (s *Session) wanted(request OpenRequest) (id, source string) {
	id, source = request.ProviderID, "request"
	if id == "" {
		id, source = s.config.Default, "environment"
	}
	if id == "" || id == Auto {
		return Auto, "auto-single-candidate"
	}
	return id, source
}

// Find returns the provider that is registered under an id.
func (c Config) Find(id string) (Registration, error) {
	ids := []string{Auto}
	for _, candidate := range c.Providers {
		if candidate.ID == id {
			return candidate, nil
		}
		ids = append(ids, candidate.ID)
	}
	return Registration{}, fault.New(fault.CapabilityUnavailable, "There is no provider %.40q.", id).Remedy("Choose one of %s.", strings.Join(ids, ", "))
}

// Specialist is a Provider that auto takes only for some targets, and otherwise passes over without a word.
type Specialist interface {
	// Prefers decides from the target's bytes. With a yes comes one line for the user, on what that means.
	Prefers(t target.Target) (notice string, preferred bool)
}

func (s *Session) chooseAutomatically(t target.Target, imported *snapshot.Snapshot) (Registration, error) {
	if imported != nil {
		if maker, err := s.config.Find(imported.Binding().Provider.ID); err == nil && !maker.OnRequest {
			return maker, nil
		}
	}
	var missing []string
	for _, candidate := range s.config.Providers {
		if candidate.OnRequest {
			continue
		}
		if specialist, ok := As[Specialist](candidate.Provider); ok {
			notice, preferred := specialist.Prefers(t)
			if !preferred || !candidate.Provider.Describe().Installed {
				continue
			}
			if s.config.Notice != nil {
				s.config.Notice(notice)
			}
			return candidate, nil
		}
		description := candidate.Provider.Describe()
		if !description.Installed {
			missing = append(missing, description.Provider.Name)
			continue
		}
		if missing != nil && s.config.Notice != nil {
			s.config.Notice(fmt.Sprintf("%s was not found, so the %s provider answers; see `rea doctor`.", strings.Join(missing, ", "), candidate.ID))
		}
		return candidate, nil
	}
	return Registration{}, fault.New(fault.ProviderUnavailable, "No provider is installed.").Remedy("Run `rea doctor`.")
}

// bindHeld opens a target that is known only by its digest, beside a snapshot. No engine can
// look at such a target, so the snapshot answers under its own profile, however old that is.
func (s *Session) bindHeld(t target.Target, request OpenRequest) (*binding, error) {
	id, own := request.Snapshot.Target(), request.Snapshot.Binding().Profile
	if !t.Fits(id) {
		return nil, request.Snapshot.Match(t.Overlay(id), own)
	}
	if t.Identity = id; request.AnnotationsPath != "" {
		own = annotations.Plain(own) // the file must then give the snapshot's profile
	}
	_ = own.Parameters.Decode(&t.Facts) // a profile without these facts leaves them empty

	o := &binding{target: t, terms: Terms{Profile: own, Traits: heldTraits(), AppliesAnnotations: true}}
	o.analysis = offline{o.terms, t.NeedBytes()}
	o.providerID, o.source = s.wanted(request)
	automatic := o.providerID == Auto
	if automatic {
		o.providerID = own.Provider.ID
	}
	chosen, err := s.config.Find(o.providerID)
	if automatic && (err != nil || chosen.OnRequest) {
		return o, nil //nolint:nilerr // a maker that this rea lacks is not needed
	} else if err != nil {
		return nil, err
	}
	// The provider may hold further answers, in its recordings or in the store.
	analysis, err := chosen.Provider.Bind(t)
	anotherEngine := chosen.ID != own.Provider.ID && !chosen.OnRequest
	switch {
	case err != nil && (anotherEngine || isAboutAFile(err)):
		return nil, err
	case err != nil:
		return o, nil //nolint:nilerr // the engine is missing or cannot take the target, and is not needed
	case anotherEngine || analysis.Terms().Profile.Digest == own.Digest:
		o.analysis, o.terms = analysis, analysis.Terms()
		return o, nil
	}
	return o, analysis.Close()
}

// isAboutAFile reports whether a provider refused a file that the user named, such as a transcript.
func isAboutAFile(err error) bool {
	return fault.Is(err, fault.InvalidRequest) || fault.Is(err, fault.IntegrityMismatch) || fault.Is(err, fault.AccessDenied)
}

// heldTraits let every read reach the table, and no edit empty it.
func heldTraits() ops.Traits {
	traits := ops.Traits{Operations: map[string]ops.Capability{}}
	for _, op := range ops.All() {
		if !op.Mutates && !op.Composed() {
			traits.Operations[op.Name] = ops.Capability{CachePolicy: ops.Snapshot}
		}
	}
	return traits
}

// offline stands in for an engine that is not at hand, so that a snapshot can still answer.
type offline struct {
	terms       Terms
	unavailable error
}

func (o offline) Terms() Terms { return o.terms }

func (o offline) Call(context.Context, Request) (Answer, error) { return Answer{}, o.unavailable }

func (o offline) Close() error { return nil }
