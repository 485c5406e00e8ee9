package program

import (
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// sweep decodes straight through bytes that no path reaches, and returns what they seem to
// call or address. They may be data, so this only serves to say where an answer may fall short.
func (p *Program) sweep(unread []Range) (refs []Ref) {
	var in disasm.Inst
	for _, r := range unread {
		var state disasm.State
		code := p.At(r.Start)
		for addr, fallenInto := r.Start, false; addr < r.End && p.NoCode == ""; addr = in.End() {
			p.Decoder.Step(&in, code[addr-r.Start:], addr, &state)
			unusedStub := !fallenInto && (in.Glue || in.Flow == disasm.Jump && in.Via == disasm.Slot)
			switch fallenInto = in.FallsThrough() && (fallenInto || !in.Filler && !in.Glue); {
			case unusedStub:
			case in.Flow.HasDestination() && in.Via == disasm.Direct:
				if !r.Holds(in.Target) && (in.Flow != disasm.Branch || in.Len > 2) && p.SectionAt(in.Target).HoldsCode() {
					refs = append(refs, Ref{From: addr, To: in.Target, Kind: Call})
				}
			case in.Access != disasm.NoAccess && p.SectionAt(in.Data) != nil:
				refs = append(refs, Ref{From: addr, To: in.Data, Kind: Kind(in.Access)})
			case in.LiteralAccess != disasm.NoAccess && p.isAddress(&in):
				refs = append(refs, Ref{From: addr, To: in.Literal, Kind: Kind(in.LiteralAccess)})
			}
		}
	}
	return refs
}

// unread lists the stretches of the gaps that are in no function, less the tables of stubs.
func (d *discovery) unread() (unread []Range) {
	for _, gap := range d.gaps {
		if holds(d.p.stubTables, gap.Start) {
			continue
		}
		if gap.marks == nil {
			d.p.open(&gap, gap.Range)
		}
		for at, m := range gap.marks {
			if addr := gap.Start + uint64(at); m&(covered|isData) == 0 {
				unread = extend(unread, Range{addr, addr + 1})
			}
		}
	}
	return unread
}

// Strays lists the addresses in unread code that seem to refer to what [Program.Refs] looks for at a place.
func (p *Program) Strays(place Place) (sites []uint64) {
	place = p.Behind(place)
	refs := p.index().straysByPlace()[place]
	if s, ok := p.StringAround(place.Addr); ok && place == (Place{Addr: s.Addr}) {
		refs = between(p.index().strays, Ref{To: s.Addr}, Ref{To: s.text().End})
	}
	for _, ref := range refs {
		sites = append(sites, ref.From)
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

func (p *Program) groupStrays(strays []Ref) map[Place][]Ref {
	groups := map[Place][]Ref{}
	for _, ref := range strays {
		place := p.Behind(Place{Addr: ref.To})
		groups[place] = append(groups[place], ref)
	}
	return groups
}

// MissedCalls lists the addresses in the unread stretches of a body that seem to call a function.
func (p *Program) MissedCalls(body *Body) (sites []uint64) {
	for _, ref := range p.sweep(body.unread) {
		if to := p.FunctionIn(p.Behind(Place{Addr: ref.To})); to != nil && to != body.Function {
			sites = append(sites, ref.From)
		}
	}
	return sites
}
