package session

import (
	"context"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/snapshot"
	"github.com/rea-conform/rea/core/target"
)

// Auto is the provider id that leaves the choice to the session.
const Auto = "auto"

func (s *Session) bind(request OpenRequest) (*opened, error) {
	t, err := target.Open(request.Path, request.Options)
	if err != nil {
		return nil, err
	}
	if t.Absent() && request.Snapshot != nil {
		return s.bindHeld(t, request)
	}
	chosen, source, err := s.choose(request)
	if err != nil {
		return nil, err
	}
	if t.Absent() {
		resolver, resolves := chosen.Provider.(Resolver)
		if !resolves {
			return nil, t.NeedBytes()
		}
		if t, err = resolver.Resolve(t); err != nil {
			return nil, err
		}
	}
	analysis, err := chosen.Provider.Bind(t)
	if predictor, ok := chosen.Provider.(Predictor); ok && request.Snapshot != nil && fault.Is(err, fault.ProviderUnavailable) {
		stand := offline{unavailable: err}
		stand.terms, err = predictor.Predict(t, request.Snapshot.Binding().Profile)
		stand.terms.Build = "" // no engine, so no stored answers either
		analysis = stand
	}
	if err != nil {
		return nil, err
	}
	return &opened{target: t, providerID: chosen.ID, source: source, analysis: analysis, terms: analysis.Terms()}, nil
}

// choose picks the provider, and says on whose word.
func (s *Session) choose(request OpenRequest) (chosen Registration, source string, err error) {
	id, source := s.wanted(request)
	if id == Auto {
		chosen, err = s.chooseAutomatically(request.Snapshot)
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

func (s *Session) chooseAutomatically(imported *snapshot.Snapshot) (Registration, error) {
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

// offline stands in for an engine that is not at hand, so that a snapshot can still answer.
type offline struct {
	terms       Terms
	unavailable error
}

func (o offline) Terms() Terms { return o.terms }

func (o offline) Call(context.Context, Request) (Answer, error) { return Answer{}, o.unavailable }

func (o offline) Close() error { return nil }
