package quick

import (
	"fmt"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/serve"
)

// ID is the provider's id.
const ID = "ghidra-quick"

// largeCode is the amount of code above which auto prefers this provider, since the full analysis then takes a minute or more.
const largeCode = 512 << 10

// Provider is the quick provider.
type Provider struct{ ghidra *ghidra.Provider }

var (
	_ session.Provider   = (*Provider)(nil)
	_ session.Specialist = (*Provider)(nil)
	_ session.Predictor  = (*Provider)(nil)
)

// New returns a Provider that uses the Ghidra, the store and the workers of a Ghidra provider.
func New(full *ghidra.Provider) *Provider { return &Provider{full} }

func identity(version string) profile.Provider {
	return profile.Provider{ID: ID, Name: "Ghidra, quick", Version: version}
}

// Describe reports on Ghidra's installation.
func (p *Provider) Describe() session.Description {
	d := p.ghidra.Describe()
	d.Provider, d.Traits = identity(d.Provider.Version), traits(builtin.New().Describe().Traits)
	return d
}

// Prefers takes a large program, unless it describes itself in ways that only the full analysis reads.
func (p *Provider) Prefers(t target.Target) (notice string, preferred bool) {
	if t.Size <= largeCode || t.Absent() || t.Managed || t.Debug != nil || t.Format == target.Raw || len(t.Damage.Notes) > 0 || p.admit(t) != nil {
		return "", false
	}
	survey, err := builtin.SurveyOf(t)
	if err != nil || survey.CodeBytes <= largeCode || survey.DWARF || survey.Metadata {
		return "", false
	}
	return fmt.Sprintf("%s has %d KB of code, so %s answers: it decompiles each function by itself, with no analysis of the whole program. `--provider ghidra` gives the full analysis.",
		t.Name(), survey.CodeBytes>>10, ID), true
}

// admit refuses what only the full analysis can do.
func (p *Provider) admit(t target.Target) error {
	if name := p.ghidra.AnalysisSetting(); name != "" {
		return fault.New(fault.ConfigurationInvalid, "%s steers Ghidra's analysis, which %s does not run.", name, ID).
			Remedy("Unset %s, or pass --provider ghidra.", name)
	}
	return nil
}

// Bind commits to the terms for a target. The file is read at the first question, and Ghidra starts at the first that needs it.
func (p *Provider) Bind(t target.Target) (session.Analysis, error) {
	reading := builtin.Read(t)
	decompiler, err := p.ghidra.OnDemand(t, reading)
	if err == nil {
		err = p.admit(t)
	}
	if err != nil {
		return nil, err
	}
	terms := newTerms(reading, decompiler.Installation)
	terms.Build = decompiler.Build
	return &analysis{OnDemand: decompiler, reading: reading, target: t, terms: terms, edits: new(serve.Edits)}, nil
}

// Predict returns the terms under the Ghidra that a saved profile describes.
func (p *Provider) Predict(t target.Target, saved profile.Profile) (session.Terms, error) {
	return newTerms(builtin.Read(t), ghidra.InstallationOf(saved)), p.admit(t)
}

// newTerms puts in the profile all of the built-in provider's, the facts of the Ghidra, and one version
// for each contract of this provider's own. A change to what it observes must move one.
func newTerms(reading *builtin.Reading, installed ghidra.Installation) session.Terms {
	read := reading.Terms()
	parameters := read.Profile.Parameters.
		With("function_surroundings", canon.Quote("from-atlas-on-first-use-v2")).
		With("callee_prototypes", canon.Quote("names-archives-and-studies-v2"))
	return session.Terms{Profile: profile.New(identity(installed.Version), installed.AddTo(parameters)), Traits: traits(read.Traits), AppliesAnnotations: true}
}
