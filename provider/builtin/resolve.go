package builtin

import (
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

func (q *question) containing(addr result.Address) *program.Function {
	if addr.Space != "" {
		return q.program.Imported(addr.Offset)
	}
	return q.program.FunctionContaining(addr.Offset)
}

// procedureAt returns the function that holds an address, or that the slot there leads to.
func (q *question) procedureAt(addr result.Address) *program.Function {
	if f := q.containing(addr); f != nil {
		return f
	}
	return q.program.FunctionIn(q.program.Behind(q.placeOf(addr)))
}

// procedure resolves an explicit address, then a name, then bare hex.
func (q *question) procedure(text string) (*program.Function, error) {
	if result.IsExplicitAddress(text) {
		addr, err := q.parseAddress(text)
		if err != nil {
			return nil, err
		}
		if f := q.procedureAt(addr); f != nil {
			return f, nil
		}
		return nil, fault.Rejected(q.operation, fault.NotFound, "No function holds the address %s; the image starts at %s.", addr, result.FormatAddress(q.image.Base)).
			Remedy("Give an exact name or an address in a function; list_procedures shows them.")
	}
	named := q.meanings(text, func(place program.Place) bool { return q.program.FunctionIn(place) != nil })
	if len(named) == 1 {
		return q.program.FunctionIn(named[0]), nil
	}
	if len(named) > 1 {
		return nil, q.ambiguous(text, named)
	}
	if addr, err := q.parseAddress(text); err == nil && q.procedureAt(addr) != nil {
		return q.procedureAt(addr), nil
	}
	var known []string
	for _, f := range q.program.Functions() {
		known = append(known, q.program.FunctionName(f))
	}
	return nil, lookup.NotFound(q.operation, "function", text, known)
}

// symbol resolves the argument of xrefs: an explicit address, then a name, then bare hex.
func (q *question) symbol(text string) (result.Address, error) {
	if result.IsExplicitAddress(text) {
		return q.parseAddress(text)
	}
	named := q.meanings(text, func(program.Place) bool { return true })
	if len(named) == 1 {
		return addressAt(named[0]), nil
	}
	if len(named) > 1 {
		return result.Address{}, q.ambiguous(text, named)
	}
	// A word such as "face" that is no address in the image is more likely a mistaken name.
	if addr, err := q.parseAddress(text); err == nil && q.image.SectionAt(addr.Offset) != nil {
		return addr, nil
	}
	var known []string
	for _, row := range q.allNames() {
		known = append(known, row.Value)
	}
	return result.Address{}, lookup.NotFound(q.operation, "symbol", text, known)
}

// meanings lists the things that a name may mean: those with the whole name, or else with
// that name in a namespace, or else with a name that another tool prints so.
func (q *question) meanings(name string, fits func(program.Place) bool) []program.Place {
	for _, match := range []program.Match{program.OrBare, program.OrShort} {
		if places := q.things(q.placesNamed(name, match), fits); len(places) > 0 {
			return places
		}
	}
	if stated, ok := lookup.Respell(name, q.program.StatedNames()); ok {
		return q.things(q.placesNamed(stated, program.OrBare), fits)
	}
	return nil
}

// things puts what a stub or slot stands for in its place. Only the stub of one of the
// image's own functions stays, under a name that the function does not have.
func (q *question) things(named []program.Place, fits func(program.Place) bool) (things []program.Place) {
	for _, place := range named {
		if behind := q.program.Behind(place); behind.Import != 0 || q.program.FunctionIn(place) == nil || behind != place && slices.Contains(named, behind) {
			place = behind
		}
		if fits(place) {
			things = append(things, place)
		}
	}
	slices.SortFunc(things, func(a, b program.Place) int { return addressAt(a).Compare(addressAt(b)) })
	return slices.Compact(things)
}

func (q *question) placesNamed(name string, match program.Match) (named []program.Place) {
	for _, number := range q.program.ImportsNamed(name, match) {
		named = append(named, program.Place{Import: number})
	}
	for _, addr := range q.program.AddressesNamed(name, match) {
		named = append(named, program.Place{Addr: addr})
	}
	return named
}

func (q *question) ambiguous(name string, places []program.Place) error {
	candidates := make([]lookup.Candidate, len(places))
	for i, place := range places {
		c := lookup.Candidate{Name: name, Address: addressAt(place).String()}
		if f := q.program.FunctionIn(place); f != nil {
			c.Name = q.program.FunctionName(f)
			if to := q.program.ThunkTarget(f); to != nil {
				c.Kind = "thunk to " + entryOf(to)
			}
		}
		if place.Import != 0 {
			c.Kind = "import"
		}
		candidates[i] = c
	}
	return lookup.Ambiguous(q.operation, name, candidates)
}
