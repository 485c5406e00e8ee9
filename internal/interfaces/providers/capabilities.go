package providers

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
)

// Capabilities says what each provider can do, and which one is bound.
type Capabilities struct {
	Open           bool        `json:"open"`
	CleanupPending bool        `json:"cleanup_pending"`
	Sets           []Set       `json:"capabilities"`
	Binding        *Binding    `json:"analysis_provider_binding"`
	Candidates     []Candidate `json:"analysis_provider_candidates"`
}

// Set is one provider's operations.
type Set struct {
	Provider          profile.Provider `json:"provider"`
	SharedLimitations []string         `json:"shared_limitations"`
	Groups            []Group          `json:"groups"`
}

// Group holds the operations whose attributes are equal.
type Group struct {
	Operations       []string     `json:"operations"`
	Effects          []ops.Effect `json:"effects"`
	Limitations      []string     `json:"limitations"`
	Available        bool         `json:"available"`
	Reason           *string      `json:"reason"`
	AvailabilityCode *string      `json:"availability_code"`
}

// Binding is the provider that the open target is tied to.
type Binding struct {
	profile.Binding
	Source string `json:"selection_source"`
}

// Candidate is a provider that could be chosen.
type Candidate struct {
	Provider      profile.Provider `json:"provider"`
	Availability  State            `json:"availability"`
	TargetSupport State            `json:"target_support"`
	Selected      bool             `json:"selected"`
	Sets          []Set            `json:"capabilities"`
}

// State is a verdict with its grounds.
type State struct {
	Status      string      `json:"status"`
	Code        *string     `json:"code"`
	Reason      *string     `json:"reason"`
	Diagnostics Diagnostics `json:"diagnostics"`
}

// Diagnostics holds the checks behind a State.
type Diagnostics struct {
	Checks []session.Check `json:"checks,omitzero"`
}

// Describe reports on every provider of a session, and starts none.
func Describe(config session.Config, status session.Status) Capabilities {
	c := Capabilities{Open: status.Open, Sets: []Set{composedSet()}}
	if status.Open {
		c.Binding = &Binding{status.Terms.Profile.Binding(), status.Source}
		c.Sets = append(c.Sets, setOf(status.Terms.Profile.Provider, status.Terms.Traits))
	}
	for _, registration := range config.Providers {
		d := registration.Provider.Describe()
		candidate := Candidate{
			Provider: d.Provider, Selected: registration.ID == status.ProviderID, Sets: []Set{setOf(d.Provider, d.Traits)},
			Availability: State{Status: "available", Diagnostics: Diagnostics{d.Checks}}, TargetSupport: State{Status: "unknown"},
		}
		if i := slices.IndexFunc(d.Checks, func(check session.Check) bool { return !check.OK }); i >= 0 {
			candidate.Availability = State{"unavailable", &d.Checks[i].Code, &d.Checks[i].Detail, Diagnostics{d.Checks}}
		}
		if candidate.Selected {
			candidate.TargetSupport.Status = "supported"
		}
		c.Candidates = append(c.Candidates, candidate)
	}
	return c
}

func composedSet() Set {
	traits := ops.Traits{Operations: map[string]ops.Capability{ops.CompareFunctions: {}}}
	for _, op := range ops.All() {
		if op.Composed() {
			traits.Operations[op.Name] = ops.Capability{}
		}
	}
	return setOf(workflow.Provider, traits)
}

func setOf(provider profile.Provider, traits ops.Traits) Set {
	set := Set{Provider: provider}
	names := slices.Sorted(maps.Keys(traits.Operations))
	for i, name := range names {
		limitations := traits.Operations[name].Limitations
		if i == 0 {
			set.SharedLimitations = slices.Clone(limitations)
		}
		set.SharedLimitations = slices.DeleteFunc(set.SharedLimitations, func(text string) bool { return !slices.Contains(limitations, text) })
	}
	groupOf := map[string]int{}
	for _, name := range names {
		capability := traits.Operations[name]
		group := Group{Effects: capability.Effects, Available: capability.Unavailable == ""}
		group.Limitations = slices.DeleteFunc(slices.Clone(capability.Limitations), func(text string) bool { return slices.Contains(set.SharedLimitations, text) })
		if !group.Available {
			group.Reason = &capability.Unavailable
		}
		key := canon.MustMarshal(group).String()
		if _, known := groupOf[key]; !known {
			groupOf[key], set.Groups = len(set.Groups), append(set.Groups, group)
		}
		set.Groups[groupOf[key]].Operations = append(set.Groups[groupOf[key]].Operations, name)
	}
	return set
}
