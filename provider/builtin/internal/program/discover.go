package program

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// discovery finds the functions in the code that the file does not mark out.
// It walks each byte once, and takes as a function:
//   - what the file names as one, or known code calls;
//   - what a function jumps to beyond another function's start;
//   - what a pointer or an instruction holds the address of, if nothing else
//     accounts for it and all that it leads to is ordinary code.
type discovery struct {
	walker
	gaps    []region
	entries []uint64
	certain []uint64
	pointed []uint64
	jumps   []Ref
	// trialBudget bounds the bytes walked on addresses that prove not to be code.
	trialBudget int
}

// discover returns the functions, and the code that is still in none.
func (p *Program) discover(known [][]Ref) (layout, []Range) {
	d := &discovery{walker: walker{p: p}, gaps: p.gaps(), certain: slices.Clone(p.unsized), trialBudget: len(p.File)}
	for _, batch := range known {
		for _, ref := range batch {
			if ref.Kind == Jump {
				ref.Kind = Call // out of a function with a stated end
			}
			d.consider(ref)
		}
	}
	slices.Sort(d.certain)
	d.certain = slices.Compact(d.certain)
	d.followCertain()
	for len(d.pointed) > 0 {
		round := d.pointed
		d.pointed = nil
		slices.Sort(round)
		for _, addr := range slices.Compact(round) {
			d.try(addr)
			d.followCertain()
		}
	}
	d.addTailCalled()
	return d.withDetachedParts(d.layOut()), d.unread()
}

// gaps lists the code that lies in no sized function.
func (p *Program) gaps() []region {
	var gaps []region
	parts := p.sized
	for _, s := range p.Sections {
		if !s.HoldsCode() {
			continue
		}
		for start := s.Addr; start < s.End(); {
			gap, next := Range{start, s.End()}, s.End()
			if len(parts) > 0 && parts[0].Start < s.End() {
				gap.End, next, parts = parts[0].Start, parts[0].End, parts[1:]
			}
			start = next
			if gap.End > gap.Start && (p.startsUnsized(gap) || !p.isPadding(gap)) {
				gaps = append(gaps, region{Range: gap})
			}
		}
	}
	return gaps
}

func (p *Program) startsUnsized(gap Range) bool {
	i, _ := slices.BinarySearch(p.unsized, gap.Start)
	return i < len(p.unsized) && gap.Holds(p.unsized[i])
}

// gapAt returns the gap that holds addr, ready for walking, or nil.
func (d *discovery) gapAt(addr uint64) *region {
	i := sort.Search(len(d.gaps), func(i int) bool { return d.gaps[i].End > addr })
	if i == len(d.gaps) || !d.gaps[i].Holds(addr) {
		return nil
	}
	gap := &d.gaps[i]
	if gap.marks == nil {
		d.p.open(gap, gap.Range)
	}
	return gap
}

func (d *discovery) consider(ref Ref) {
	if ref.Import != 0 || len(d.gaps) == 0 || ref.To >= d.gaps[len(d.gaps)-1].End {
		return
	}
	switch gap := d.gapAt(ref.To); {
	case gap == nil:
	case ref.Kind.IsCall() || ref.Kind == ComputedJump || ref.Kind == Jump && !gap.Holds(ref.From):
		d.certain = append(d.certain, ref.To)
	case ref.Kind == Jump:
		d.jumps = append(d.jumps, ref)
		// Unaligned code that a short x86 jump skips is a handler inside the function.
		if in := d.p.InstAt(ref.From); in.Len == 2 && ref.To > in.End() && in.End()%16 != 0 {
			gap.markRange(Range{in.End(), ref.To + 1}, spanned)
		}
	case ref.Kind == Branch && gap.Holds(ref.From):
		d.jumps = append(d.jumps, ref)
		gap.span(Range{ref.From, ref.To})
	case ref.Kind == Data && d.p.SectionAt(ref.To).Role == objfile.Code:
		d.pointed = append(d.pointed, ref.To)
	case !ref.Kind.IsFlow() && ref.Kind != Data:
		*gap.mark(ref.To) |= readAsData
	}
}

func (d *discovery) followCertain() {
	for len(d.certain) > 0 {
		last := len(d.certain) - 1
		addr := d.certain[last]
		d.certain = d.certain[:last]
		if d.region = d.gapAt(addr); d.region == nil || *d.mark(addr)&entry != 0 || d.splitsInstruction(addr) {
			continue
		}
		d.reset()
		if d.p.NoCode == "" {
			d.follow(addr)
		}
		d.accept(addr)
	}
}

func (d *discovery) accept(addr uint64) {
	*d.mark(addr) |= entry
	d.entries = append(d.entries, addr)
	for _, ref := range d.refs {
		d.consider(ref)
	}
}

// try walks from an address that is only pointed at, and keeps it if it is code.
func (d *discovery) try(addr uint64) {
	d.region = d.gapAt(addr)
	if d.p.NoCode != "" || d.trialBudget < 0 || *d.mark(addr)&(entry|isData|readAsData|fallenInto|spanned) != 0 || d.splitsInstruction(addr) {
		return
	}
	ordinary := true
	d.reset()
	d.visit = func(in *disasm.Inst) {
		ordinary = ordinary && d.p.plausible(in) && (in.Addr != addr || in.Flow != disasm.Halt)
	}
	d.follow(addr)
	d.visit = nil
	if ordinary && len(d.stuck) == 0 {
		d.accept(addr)
		return
	}
	for _, run := range d.runs {
		d.trialBudget -= int(run.End - run.Start)
		for at := run.Start; at < run.End; at++ {
			*d.mark(at) &^= instruction | covered | queued | fallenInto
		}
	}
}

func (d *discovery) addTailCalled() {
	// A second pass sees the starts that the first one found.
	for range 2 {
		slices.Sort(d.entries)
		known := d.entries
		for _, jump := range d.jumps {
			low, _ := slices.BinarySearch(known, min(jump.From, jump.To)+1)
			high, _ := slices.BinarySearch(known, max(jump.From, jump.To)+1)
			if m := d.gapAt(jump.To).mark(jump.To); jump.Kind == Jump && low != high && *m&(instruction|entry|fallenInto|spanned) == instruction {
				*m |= entry
				d.entries = append(d.entries, jump.To)
			}
		}
	}
}

// layOut gives each function the room up to the next.
func (d *discovery) layOut() layout {
	slices.Sort(d.entries)
	found := make(layout, len(d.entries))
	for i, start := range d.entries {
		r := Range{start, d.gapAt(start).End}
		if i+1 < len(d.entries) {
			r.End = min(r.End, d.entries[i+1])
		}
		found[i] = part{r, &Function{Entry: start, parts: []Range{r}}}
	}
	return found
}

// withDetachedParts gives a function the code that it branches to beyond the
// end of a later or earlier one.
func (d *discovery) withDetachedParts(found layout) layout {
	slices.SortFunc(d.jumps, func(a, b Ref) int { return cmp.Or(compareTargets(a, b), cmp.Compare(a.From, b.From)) })
	var detached layout
	for _, jump := range d.jumps {
		owner, host := found.at(jump.From), found.at(jump.To)
		if owner == nil || host == nil || owner == host || *d.gapAt(jump.To).mark(jump.To)&(instruction|fallenInto) != instruction {
			continue
		}
		if last := len(detached) - 1; last >= 0 && detached[last].Holds(jump.To) {
			if detached[last].function == owner {
				continue
			}
			detached[last].End = jump.To
		}
		if reached := d.p.Ranges(host); jump.To >= reached[len(reached)-1].End {
			detached = append(detached, part{Range{jump.To, host.parts[0].End}, owner})
		}
	}
	all := slices.Concat(found, detached)
	slices.SortStableFunc(all, func(a, b part) int { return cmp.Compare(a.Start, b.Start) })
	for _, part := range all {
		part.function.parts = nil
		part.function.ranges.Store(nil)
	}
	for i := range all {
		if i+1 < len(all) {
			all[i].End = min(all[i].End, all[i+1].Start)
		}
		all[i].function.parts = append(all[i].function.parts, all[i].Range)
	}
	return all
}
