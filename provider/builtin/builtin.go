package builtin

import (
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/version"
)

// ID is the provider's id.
const ID = "builtin"

var nameAndVersion = profile.Provider{ID: ID, Name: "rea built-in", Version: "1"}

// Provider is the built-in provider.
type Provider struct{}

// New returns the built-in provider.
func New() *Provider { return &Provider{} }

// Describe reports a healthy installation: the provider is part of the program.
func (*Provider) Describe() session.Description {
	return session.Description{
		Provider: nameAndVersion, Traits: handlers.Traits(), Installed: true,
		Checks: []session.Check{{Name: ID, OK: true, Classification: "healthy", Detail: "The built-in provider needs nothing installed."}},
	}
}

// Bind commits to the terms for a target. The file is read at the first question.
func (*Provider) Bind(t target.Target) (session.Analysis, error) {
	return newAnalysis(t), nil
}

func newAnalysis(t target.Target) *analysis {
	return &analysis{target: t, terms: session.Terms{Profile: newProfile(t), Traits: handlers.Traits(), Build: version.Code(), AppliesAnnotations: true}}
}

// newProfile names the target's facts and one version for each contract that
// the provider keeps. A release that changes what it observes must move one.
func newProfile(t target.Target) profile.Profile {
	return profile.New(nameAndVersion, struct {
		TargetKind    string   `json:"target_kind"`
		TargetFormat  string   `json:"target_format"`
		Architecture  string   `json:"architecture"`
		Architectures []string `json:"available_architectures"`
		EntryPoint    string   `json:"entry_point,omitzero"`
		Memory        string   `json:"memory_layout"`
		Functions     string   `json:"function_discovery"`
		Disassembly   string   `json:"disassembly"`
		References    string   `json:"function_references"`
		Strings       string   `json:"string_inventory_evidence"`
		Names         string   `json:"location_resolution"`
	}{
		t.Kind, t.Format, t.Architecture, t.Architectures, t.EntryPoint,
		"sections-without-fixups-v2", "stated-called-and-pointed-at-v2", "flow-then-gaps-v1",
		"through-stubs-and-tables-v4", "unicode-runs-and-addressed-text-v2", "address-then-one-thing-per-name-v3",
	})
}
