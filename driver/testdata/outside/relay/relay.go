// Package relay is an outside provider. Its engine is the builtin one, under an identity and a setting of its own.
package relay

import (
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/builtin"
)

const variable = "RELAY_VERSION"

// Factory offers the provider.
var Factory = provider.Factory{ID: "relay", New: New, Variables: []string{variable}}

type relay struct {
	host     provider.Host
	identity profile.Provider
}

// New returns the provider, which counts as installed if RELAY_VERSION is set.
func New(host provider.Host) session.Provider {
	return relay{host, profile.Provider{ID: "relay", Name: "Relay", Version: host.Getenv(variable)}}
}

func (r relay) Describe() session.Description {
	check := session.Check{Name: "relay", OK: true, Classification: "healthy", Detail: "The engine is there."}
	if r.identity.Version == "" {
		check = session.Check{Name: "relay", Classification: "missing_analysis_engine", Detail: variable + " is not set.", Remediation: "Set it."}
	}
	return session.Description{Provider: r.identity, Traits: builtin.New().Describe().Traits, Installed: check.OK, Checks: []session.Check{check}}
}

func (r relay) Bind(t target.Target) (session.Analysis, error) {
	if r.host.Store != nil {
		r.host.Notice("relay may keep things in " + r.host.Store.Dir())
	}
	engine, err := builtin.New().Bind(t)
	if err != nil {
		return nil, err
	}
	terms := engine.Terms()
	terms.Profile = profile.New(r.identity, terms.Profile.Parameters)
	return analysis{engine, terms}, nil
}

type analysis struct {
	session.Analysis
	terms session.Terms
}

func (a analysis) Terms() session.Terms { return a.terms }
