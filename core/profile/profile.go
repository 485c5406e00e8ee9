package profile

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rea-conform/rea/core/canon"
)

// Provider identifies one version of an analysis engine.
type Provider struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version string `json:"version"`
}

// Profile lists everything, apart from the target, that can change a provider's answers.
type Profile struct {
	Provider   Provider    `json:"provider"`
	Parameters canon.Value `json:"parameters"`
	Digest     string      `json:"digest"`
}

// Binding is the provider and profile that a session or a snapshot is tied to.
type Binding struct {
	Provider Provider `json:"provider"`
	Profile  Profile  `json:"analysis_profile"`
}

// New returns the profile with the given parameters, which marshal to a JSON object.
func New(provider Provider, parameters any) Profile {
	p := Profile{Provider: provider, Parameters: canon.MustMarshal(parameters)}
	p.Digest = canon.Hash(struct {
		Provider   Provider    `json:"provider"`
		Parameters canon.Value `json:"parameters"`
	}{p.Provider, p.Parameters})
	return p
}

// Parse reads a profile and verifies it.
func Parse(v canon.Value) (Profile, error) {
	var p Profile
	if err := v.Split(canon.Member("provider", &p.Provider), canon.Member("parameters", &p.Parameters), canon.Member("digest", &p.Digest)); err != nil {
		return p, err
	}
	return p, p.Verify()
}

// Verify checks that the digest belongs to the provider and parameters.
func (p Profile) Verify() error {
	if p.Provider.ID == "" || !p.Parameters.IsObject() {
		return errors.New("a profile needs a provider and an object of parameters")
	}
	if want := New(p.Provider, p.Parameters).Digest; p.Digest != want {
		return fmt.Errorf("the digest is %.64s, but the provider and parameters hash to %s", p.Digest, want)
	}
	return nil
}

// Binding returns the binding to p.
func (p Profile) Binding() Binding { return Binding{p.Provider, p} }

// Short returns the first eight digits of the digest.
func (p Profile) Short() string { return p.Digest[:min(8, len(p.Digest))] }

// Change is a member with two different values. A side that lacks the member is nil.
type Change struct {
	Field string      `json:"field"`
	Old   canon.Value `json:"old,omitzero"`
	New   canon.Value `json:"new,omitzero"`
}

// Diff lists what moved between two profiles, as "provider.version" or "parameters.loader".
func Diff(before, after Profile) []Change {
	return append(
		DiffMembers("provider.", canon.MustMarshal(before.Provider), canon.MustMarshal(after.Provider)),
		DiffMembers("parameters.", before.Parameters, after.Parameters)...)
}

// DiffMembers lists the members in which two objects differ, by name, each after the prefix.
func DiffMembers(prefix string, before, after canon.Value) []Change {
	sides := map[string][2]canon.Value{}
	var names []string
	for side, object := range []canon.Value{before, after} {
		for name, value := range object.Members() {
			pair, seen := sides[name]
			if !seen {
				names = append(names, name)
			}
			pair[side] = value
			sides[name] = pair
		}
	}
	slices.Sort(names)
	var changes []Change
	for _, name := range names {
		if pair := sides[name]; !pair[0].Equal(pair[1]) {
			changes = append(changes, Change{prefix + name, pair[0], pair[1]})
		}
	}
	return changes
}
