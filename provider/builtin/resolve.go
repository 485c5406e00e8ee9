package builtin

import (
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

// procedure resolves an explicit address, then a name, then bare hex.
func (q *question) procedure() (*program.Function, error) {
	text := q.text("procedure")
	if result.IsExplicitAddress(text) {
		addr, err := q.parseAddress(text)
		if err != nil {
			return nil, err
		}
		if f := q.containing(addr); f != nil {
			return f, nil
		}
		return nil, fault.Rejected(q.operation, fault.NotFound, "No function holds the address %s; the image starts at %s.", addr, result.FormatAddress(q.image.Base)).
			Remedy("Give an exact name or an address in a function; list_procedures shows them.")
	}
	named := q.functionsNamed(text)
	if len(named) == 1 {
		return named[0], nil
	}
	if len(named) > 1 {
		candidates := make([]lookup.Candidate, len(named))
		for i, f := range named {
			candidates[i] = lookup.Candidate{Name: q.program.FunctionName(f), Address: entryOf(f), Kind: q.candidateKind(f)}
		}
		return nil, lookup.Ambiguous(q.operation, text, candidates)
	}
	if addr, err := q.parseAddress(text); err == nil && q.containing(addr) != nil {
		return q.containing(addr), nil
	}
	var known []string
	for _, f := range q.program.Functions() {
		known = append(known, q.program.FunctionName(f))
	}
	return nil, lookup.NotFound(q.operation, "function", text, known)
}

// candidateKind tells an import and its stub from other functions of that name.
func (q *question) candidateKind(f *program.Function) string {
	if f.Import != 0 {
		return "import"
	}
	if to := q.program.ThunkTarget(f); to != nil {
		return "thunk to " + entryOf(to)
	}
	return ""
}

func (q *question) functionsNamed(name string) []*program.Function {
	var named []*program.Function
	for _, number := range q.program.ImportsNamed(name, program.OrShort) {
		named = append(named, q.program.Imported(uint64(number)))
	}
	for _, addr := range q.program.AddressesNamed(name, program.OrShort) {
		named = append(named, q.program.FunctionAt(addr))
	}
	return inAddressOrder(named)
}

// addressesNamed returns the addresses at which list_names has exactly this value.
func (q *question) addressesNamed(text string) (named []result.Address) {
	for _, number := range q.program.ImportsNamed(text, program.Qualified) {
		named = append(named, importAddress(number))
	}
	for _, addr := range q.program.AddressesNamed(text, program.Qualified) {
		named = append(named, result.Address{Offset: addr})
	}
	return named
}

// symbol resolves the argument of xrefs: an explicit address, then a value of list_names, then bare hex.
func (q *question) symbol() (result.Address, error) {
	text := q.text("address")
	if result.IsExplicitAddress(text) {
		return q.parseAddress(text)
	}
	named := q.addressesNamed(text)
	if len(named) == 1 {
		return named[0], nil
	}
	if len(named) > 1 {
		candidates := make([]lookup.Candidate, len(named))
		for i, addr := range named {
			candidates[i] = lookup.Candidate{Name: text, Address: addr.String()}
			if f := q.containing(addr); f != nil && entryOf(f) == addr.String() {
				candidates[i].Kind = q.candidateKind(f)
			}
		}
		return result.Address{}, lookup.Ambiguous(q.operation, text, candidates)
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
