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
}

// Block is a basic block.
type Block struct {
	Range
	Successors []uint64
}

// Body disassembles a function.
func (p *Program) Body(f *Function) *Body {
	body := &Body{Function: f}
	if f.Import != 0 {
		return body
	}
	if p.NoCode == "" {
		w := walker{p: p, region: new(region)}
		w.walkFunction(f)
		slices.SortFunc(w.insts, func(a, b disasm.Inst) int { return cmp.Compare(a.Addr, b.Addr) })
		slices.Sort(w.stuck)
		body.Insts, body.Refs, body.Undecodable = w.insts, sortRefs(w.refs), slices.Compact(w.stuck)
	} else if f.sized {
		body.Ranges = f.parts
	}
	for i := range body.Insts {
		body.Ranges = extend(body.Ranges, Range{body.Insts[i].Addr, body.Insts[i].End()})
	}
	if body.Ranges == nil {
		body.Ranges = []Range{{f.Entry, f.Entry + 1}}
	}
	ranges := body.Ranges
	f.ranges.Store(&ranges)
	return body
}

// Ranges returns the addresses of a function's instructions.
func (p *Program) Ranges(f *Function) []Range {
	if known := f.ranges.Load(); known != nil {
		return *known
	}
	return p.Body(f).Ranges
}

// Holds reports whether addr is in the body.
func (b *Body) Holds(addr uint64) bool { return holds(b.Ranges, addr) }

func holds(ranges []Range, addr uint64) bool {
	i := sort.Search(len(ranges), func(i int) bool { return ranges[i].End > addr })
	return i < len(ranges) && ranges[i].Holds(addr)
}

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
	return in != nil && in.Addr == addr
}

// Blocks splits the body at each jump and each jump target. A call that returns does not end a block.
func (b *Body) Blocks() []Block {
	isJump := func(ref Ref) bool { return ref.Kind >= Branch && ref.Import == 0 && b.startsInst(ref.To) }
	targets := map[uint64]bool{b.Function.Entry: true}
	for _, ref := range b.Refs {
		if isJump(ref) {
			targets[ref.To] = true
		}
	}
	var blocks []Block
	first := 0
	for i := range b.Insts {
		in := &b.Insts[i]
		continues := in.FallsThrough() && i+1 < len(b.Insts) && b.Insts[i+1].Addr == in.End()
		if continues && in.Flow != disasm.Branch && !targets[in.End()] {
			continue
		}
		block := Block{Range: Range{b.Insts[first].Addr, in.End()}}
		if continues {
			block.Successors = append(block.Successors, in.End())
		}
		for _, ref := range b.RefsFrom(in.Addr) {
			if isJump(ref) {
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
