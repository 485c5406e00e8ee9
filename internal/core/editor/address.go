package editor

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func (r *run) proposeAt(text string, values given) (about annotations.Key, err error) {
	if about.Address, err = result.ParseAddress(text); err != nil {
		return about, r.refuse("%v.", err)
	}
	return about, r.propose(annotations.Change{Facts: values.facts(about)})
}

func (r *run) annotateAddress(p ops.AnnotateAddressParams) (any, error) {
	about, err := r.proposeAt(p.Address, given{annotations.Name: p.Name, annotations.Type: p.Type, annotations.Comment: p.Comment})
	if err != nil {
		return nil, err
	}
	var around canon.Value
	if err := r.read(ops.ResolveContainingProcedure, ops.AddressParams{Address: about.Address.String()}, &around); err != nil {
		return nil, err
	}
	if entry := around.Get("procedure", "address").Text(); entry != "" {
		return r.showing(about, entry)
	}
	if p.Type != nil { // an engine that works on demand applies a type only when it is asked about it
		err = r.read(ops.InspectDataType, ops.DataTypeParams{Address: about.Address.String()}, new(canon.Value))
	}
	return result.Edit{Annotations: r.annotated(about), Effects: r.effects()}, err
}

func (r *run) setName(p ops.SetNameParams) (any, error) {
	about, err := r.proposeAt(p.Address, given{annotations.Name: &p.Name})
	if err != nil {
		return nil, err
	}
	return true, r.read(ops.AddressName, ops.AddressParams{Address: about.Address.String()}, new(*string))
}

// setNames leaves out the names that cannot apply, so that each fails alone.
func (r *run) setNames(p ops.SetNamesParams) (any, error) {
	named, facts := map[string]bool{}, map[string]annotations.Fact{}
	for text, name := range p.Names {
		address, err := result.ParseAddress(text)
		fact := annotations.Fact{Key: annotations.Key{Address: address, Kind: annotations.Name}, Value: name}
		if named[text] = err == nil && fact.Check() == nil; named[text] {
			facts[text] = fact
		}
	}
	for len(facts) > 0 {
		var change annotations.Change
		for _, text := range slices.Sorted(maps.Keys(facts)) {
			change.Facts = append(change.Facts, facts[text])
		}
		if err := r.propose(change); err != nil {
			return nil, err
		}
		err := r.read(ops.ListDocuments, ops.NoParams{}, new([]string))
		refused, count := map[string]bool{}, len(facts)
		for _, problem := range annotations.ProblemsOf(err) {
			refused[problem.ID] = true
		}
		maps.DeleteFunc(facts, func(text string, fact annotations.Fact) bool {
			named[text] = !refused[fact.String()]
			return !named[text]
		})
		if len(facts) == count {
			return named, err
		}
	}
	return named, r.propose(annotations.Change{})
}
