package program

import (
	"cmp"
	"slices"
	"sort"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Body is a function's code. Everything in it is in ascending order.
type Body struct {
	Function *Function
	Ranges   []Range
	Insts    []disasm.Inst
	Refs     []Ref
	// Undecodable holds the addresses that execution reaches but that hold no instruction.
	Undecodable []uint64
	unread      []Range
}

// Block is a basic block.
type Block struct {
	Range
	Successors []uint64
}

// Body disassembles a function.
func (p *Program) Body(f *Function) *Body {
	body := &Body{Function: f}
	w := p.walk(f, func(in *disasm.Inst) { body.Insts = append(body.Insts, *in) })
	body.Ranges = p.keepRanges(f, w.runs)
	for i := 1; i < len(w.runs); i++ {
		for addr := w.runs[i-1].End; addr < w.runs[i].Start && body.Holds(addr); {
			in := p.InstAt(addr)
			in.Unreached = true
			body.Insts, addr = append(body.Insts, *in), in.End()
		}
	}
	slices.SortFunc(body.Insts, func(a, b disasm.Inst) int { return cmp.Compare(a.Addr, b.Addr) })
	slices.Sort(w.stuck)
	body.unread = w.unread
	body.Refs, body.Undecodable = sortRefs(w.refs), slices.Compact(w.stuck)
	return body
}

// walk returns a walker that has been through f, with its runs in order.
func (p *Program) walk(f *Function, visit func(*disasm.Inst)) *walker {
	w := &walker{p: p, region: new(region), visit: visit}
	if p.NoCode == "" {
		w.walkFunction(f)
	}
	sortRanges(w.runs)
	return w
}

// Ranges returns the addresses of a function's instructions, with the padding between them.
func (p *Program) Ranges(f *Function) []Range {
	if known := f.ranges.Load(); known != nil {
		return *known
	}
	return p.keepRanges(f, p.walk(f, nil).runs)
}

// Code returns the addresses of a function's instructions, without padding. If they cannot be read, it returns the stated extent.
func (p *Program) Code(f *Function) (code []Range) {
	if p.NoCode != "" && f.sized {
		return f.parts
	}
	for _, run := range p.walk(f, nil).runs {
		code = extend(code, run)
	}
	return code
}

func (p *Program) keepRanges(f *Function, runs []Range) (ranges []Range) {
	for i, run := range runs {
		if i > 0 && holds(f.parts, runs[i-1].End) && p.isPadding(Range{runs[i-1].End, run.Start}) {
			run.Start = runs[i-1].End
		}
		ranges = extend(ranges, run)
	}
	switch {
	case ranges != nil || f.Import != 0:
	case p.NoCode != "" && f.sized:
		ranges = f.parts
	default:
		ranges = []Range{{f.Entry, f.Entry + 1}}
	}
	f.ranges.Store(&ranges)
	return ranges
}

// isPadding reports whether fillers take up exactly the range.
func (p *Program) isPadding(gap Range) bool {
	var state disasm.State
	in := disasm.Inst{Filler: p.NoCode == ""}
	code, addr := p.At(gap.Start), gap.Start
	for ; in.Filler && addr < gap.End; addr = in.End() {
		p.Decoder.Step(&in, code[addr-gap.Start:], addr, &state)
	}
	return in.Filler && addr == gap.End
}

// Holds reports whether addr is in the body.
func (b *Body) Holds(addr uint64) bool { return holds(b.Ranges, addr) }

// InstAround returns the instruction that addr is a byte of, or nil.
func (b *Body) InstAround(addr uint64) *disasm.Inst {
	i := sort.Search(len(b.Insts), func(i int) bool { return b.Insts[i].End() > addr })
	if i == len(b.Insts) || b.Insts[i].Addr > addr {
		return nil
	}
	return &b.Insts[i]
}

// RefsFrom returns the references of the instruction at addr.
func (b *Body) RefsFrom(addr uint64) []Ref {
	refs := b.Refs[sort.Search(len(b.Refs), func(i int) bool { return b.Refs[i].From >= addr }):]
	return refs[:sort.Search(len(refs), func(i int) bool { return refs[i].From > addr })]
}

func (b *Body) startsInst(addr uint64) bool {
	in := b.InstAround(addr)
	return in != nil && in.Addr == addr && !in.Unreached
}

// Blocks splits the body at each jump and each jump target. A call that returns does not end a block,
// and padding is in none.
func (b *Body) Blocks() []Block {
	staysInside := func(ref Ref) bool { return ref.Kind.isJump() && ref.Import == 0 && b.startsInst(ref.To) }
	targets := map[uint64]bool{b.Function.Entry: true}
	for _, ref := range b.Refs {
		if staysInside(ref) {
			targets[ref.To] = true
		}
	}
	var blocks []Block
	first := 0
	for i := range b.Insts {
		in := &b.Insts[i]
		if in.Unreached {
			first = i + 1
			continue
		}
		continues := in.FallsThrough() && i+1 < len(b.Insts) && b.Insts[i+1].Addr == in.End() && !b.Insts[i+1].Unreached
		if continues && in.Flow != disasm.Branch && !targets[in.End()] {
			continue
		}
		block := Block{Range: Range{b.Insts[first].Addr, in.End()}}
		if continues {
			block.Successors = append(block.Successors, in.End())
		}
		for _, ref := range b.RefsFrom(in.Addr) {
			if staysInside(ref) {
				block.Successors = append(block.Successors, ref.To)
			}
		}
		slices.Sort(block.Successors)
		block.Successors = slices.Compact(block.Successors)
		blocks, first = append(blocks, block), i+1
	}
	return blocks
}

// Text spells an instruction.
func (p *Program) Text(in *disasm.Inst) disasm.Text { return p.Decoder.Text(in, p.At(in.Addr)) }

// InstAt decodes the instruction that a reference comes from, knowing nothing of the registers.
func (p *Program) InstAt(addr uint64) *disasm.Inst {
	in := new(disasm.Inst)
	p.Decoder.Step(in, p.At(addr), addr, new(disasm.State))
	return in
}
