package program

import (
	"cmp"
	"slices"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/risc"
)

var flowKinds = [...]Kind{disasm.Call: Call, disasm.Branch: Branch, disasm.Jump: Jump}

// scanRefs lists the references in the stated functions of an image that cannot
// be disassembled. No walk repeats this, so the jumps within a function are kept.
func (p *Program) scanRefs() (refs []Ref) {
	if p.Scannable == 0 {
		return nil
	}
	scanner := risc.Scanner{Arch: p.Scannable, Order: p.Order, Wide: p.PointerSize == 8}
	for _, part := range p.sized {
		for found := range scanner.Refs(p.At(part.Start)[:part.End-part.Start], part.Start) {
			if !p.leadsToAddress(found) {
				continue
			}
			ref := Ref{From: found.From, To: found.To, Kind: cmp.Or(flowKinds[found.Flow], Kind(found.Access))}
			refs = append(refs, ref)
			if f := p.sized.at(ref.To); f != nil && (f != part.function || ref.Kind == Call) && scanner.IsLocalEntry(ref.To, f.Entry, p.At(f.Entry)) {
				refs = append(refs, Ref{From: ref.From, To: f.Entry, Kind: ref.Kind})
			}
		}
	}
	slices.SortFunc(refs, compareTargets)
	return refs
}

func (p *Program) leadsToAddress(ref risc.Ref) bool {
	switch {
	case ref.Flow != disasm.Next:
		return p.SectionAt(ref.To).HoldsCode() && (!ref.Absolute || p.Literals == objfile.AnyLiteral)
	case ref.Absolute:
		return p.isAddress(&disasm.Inst{Literal: ref.To, LiteralAccess: ref.Access})
	}
	return p.SectionAt(ref.To) != nil
}
