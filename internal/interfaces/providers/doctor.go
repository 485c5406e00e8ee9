package providers

import (
	"slices"

	"github.com/rea-conform/rea/core/session"
)

// Health is the report of `rea doctor`.
type Health struct {
	Healthy            bool            `json:"healthy"`             // the providers in scope work
	EnvironmentHealthy bool            `json:"environment_healthy"` // every provider works
	Scope              Scope           `json:"scope"`
	Checks             []session.Check `json:"scope_checks"`
}

// Scope says which providers were examined.
type Scope struct {
	Mode      string   `json:"mode"` // explicit or auto
	Providers []string `json:"providers"`
}

// Examine checks the provider with the given id. For auto it checks all that
// auto may choose for any target, and one that is simply not installed is no fault.
func Examine(config session.Config, id string) (Health, error) {
	h := Health{Healthy: true, EnvironmentHealthy: true, Scope: Scope{Mode: "explicit"}}
	if id == "" || id == session.Auto {
		h.Scope.Mode = session.Auto
	} else if _, err := config.Find(id); err != nil {
		return h, err
	}
	for _, registration := range config.Providers {
		asked := registration.ID == id
		if _, specialist := session.As[session.Specialist](registration.Provider); (registration.OnRequest || specialist) && !asked {
			continue
		}
		d := registration.Provider.Describe()
		if examiner, ok := session.As[session.Examiner](registration.Provider); ok {
			d.Checks = slices.Concat(d.Checks, examiner.Examine())
		}
		works := !slices.ContainsFunc(d.Checks, func(check session.Check) bool { return !check.OK })
		h.EnvironmentHealthy = h.EnvironmentHealthy && works
		if asked || h.Scope.Mode == session.Auto {
			h.Scope.Providers, h.Checks = append(h.Scope.Providers, registration.ID), append(h.Checks, d.Checks...)
			h.Healthy = h.Healthy && (works || !asked && !d.Installed)
		}
	}
	return h, nil
}
