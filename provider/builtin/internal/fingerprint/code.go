package fingerprint

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// scanner reads one function after another. It is not safe for concurrent use.
type scanner struct {
	*reader
	// drafts holds one for each function so far, unless keep is set.
	drafts []draft

	function *program.Function
	section  *objfile.Section // of the last instruction
	steps    []step           // ascending, once End has returned
	runs     []run
	runEnd   uint64
	usesBase bool // the function has taken the address of the image's base
	spare    []step
	outside  []operand
	operands []operand
	switches []program.Switch
	// keep, if set, sees each instruction that counts, with the numbers that are no addresses, and its operands.
	keep func(*disasm.Inst, disasm.Parts, []operand)
}

// step is an instruction that is neither padding nor a mere preparation of an address.
type step struct {
	addr, digest uint64
	first, count uint32 // its operands
}

// run is a stretch of steps that are in order already.
type run struct {
	addr       uint64
	start, end int
}

// draft is a fingerprint whose operands are yet to be resolved, which takes the index.
type draft struct {
	function     *program.Function
	code         uint64
	instructions int
	outside      []operand
}

// operand is an address that an instruction holds, or reaches through a register.
type operand struct {
	addr   uint64
	size   uint8 // of what is read there, or 0
	loaded uint8 // the same for a variable that the file gives a value
	// around digests the instruction and its neighbours, as [match.Ref.Around] does.
	around uint32
	bound  bool // as in [match.Ref]
	inside bool // it lies in the function itself
	cases  bool // it is the table of a switch, whose cases are part of the code
	empty  bool // it is the start and the end of an empty array, so whatever lies there is another thing
	called bool // the instruction calls or jumps through it
	thread bool // it is an offset in the thread's own memory
}

// scan reads one function, and shows it to keep.
func (r *reader) scan(function int, keep func(*disasm.Inst, disasm.Parts, []operand)) *scanner {
	s := &scanner{reader: r, keep: keep}
	r.NewTracer(s).Trace(r.functions[function])
	return s
}

func (s *scanner) Begin(f *program.Function) {
	s.function, s.steps, s.runs, s.operands, s.usesBase = f, s.steps[:0], s.runs[:0], s.operands[:0], false
}

func (s *scanner) End(switches []program.Switch) {
	s.switches = switches
	slices.SortFunc(switches, func(a, b program.Switch) int { return cmp.Compare(a.From, b.From) })
	if s.sortSteps(); s.keep == nil {
		s.drafts = append(s.drafts, s.draft())
	}
}

func (s *scanner) sortSteps() {
	if len(s.runs) < 2 {
		return
	}
	slices.SortFunc(s.runs, func(a, b run) int { return cmp.Compare(a.addr, b.addr) })
	sorted := s.spare[:0]
	for _, r := range s.runs {
		sorted = append(sorted, s.steps[r.start:r.end]...)
	}
	s.steps, s.spare = sorted, s.steps
}

func (s *scanner) codeAt(addr uint64) []byte {
	if s.section == nil || addr-s.section.Addr >= s.section.Size {
		s.section = s.SectionAt(addr)
	}
	return s.section.Bytes[addr-s.section.Addr:]
}

func (s *scanner) Visit(in *disasm.Inst) {
	code := s.codeAt(in.Addr)
	if in.Filler || s.Decoder.OnlyPrepares(in, code) {
		return
	}
	next := step{addr: in.Addr, first: uint32(len(s.operands))}
	if s.keep == nil && !s.mayHoldAddress(in, code) {
		next.digest = digestOf(code, int(in.Len))
	} else {
		parts := s.Decoder.Parts(in, code)
		s.takeAddresses(in, code, &parts)
		next.count = uint32(len(s.operands)) - next.first
		next.digest = match.Mix(match.Mix(match.Mix(match.Mix(0, parts.Operation), parts.Registers), uint64(parts.Offset)), uint64(parts.Constant))
		if next.count == 0 && !parts.Placed {
			next.digest = digestOf(code, int(in.Len))
		}
		if s.keep != nil {
			s.keep(in, parts, s.operands[next.first:])
		}
	}
	if last := len(s.runs) - 1; last >= 0 && in.Addr == s.runEnd {
		s.runs[last].end++
	} else {
		s.runs = append(s.runs, run{in.Addr, len(s.steps), len(s.steps) + 1})
	}
	s.steps, s.runEnd = append(s.steps, next), in.End()
}

func digestOf(code []byte, length int) uint64 {
	if length > 8 {
		return match.Digest(code[:length])
	}
	if len(code) < 8 {
		code = append(code[:length:length], make([]byte, 8)...)
	}
	return binary.LittleEndian.Uint64(code)<<(64-8*length) | uint64(length&7)
}

// mayHoldAddress spares most instructions a second decoding.
func (s *scanner) mayHoldAddress(in *disasm.Inst, code []byte) bool {
	const fs = 0x64
	return in.Access != disasm.NoAccess || in.Flow.HasDestination() ||
		s.Arch != disasm.ARM64 && in.Len >= 5 && (s.Literals != objfile.NoLiteral || s.Arch == disasm.X86 || code[0] == fs)
}

// takeAddresses moves the addresses out of an instruction's parts, and adds them to the operands.
func (s *scanner) takeAddresses(in *disasm.Inst, code []byte, parts *disasm.Parts) {
	if in.Flow.HasDestination() && in.Via == disasm.Direct {
		s.operands = append(s.operands, operand{addr: in.Target, called: true, inside: s.isInside(in.Target) && (in.Flow != disasm.Call || in.Target != s.function.Entry)})
		return
	}
	if addr, ok := s.addressInOffset(in, parts); ok {
		parts.Offset, parts.HasOffset, parts.Placed, s.usesBase = 0, false, true, s.usesBase || addr == s.Base
		o := operand{addr: addr, thread: parts.InThread, called: in.Flow.HasDestination(), bound: in.Access != disasm.Read && in.Access != disasm.Write && in.Access != disasm.ReadWrite || in.Indexed}
		if section := s.SectionAt(addr); !o.bound && !s.isVariable(section) {
			o.size = uint8(s.Decoder.ReadSize(in, code))
		} else if !o.bound && !o.thread && in.Access != disasm.Write && section.Bytes != nil {
			o.loaded = uint8(s.Decoder.ReadSize(in, code))
		}
		o.inside = o.size == 0 && addr != s.function.Entry && s.isInside(addr)
		// The variables behind an anchor are operands of their own, and which of them comes first is the compiler's whim.
		if in.Access != disasm.Address || s.Arch != disasm.ARM64 || s.Format != target.ELF || !disasm.IsAnchor(code) {
			s.operands = append(s.operands, o)
		}
	}
	if s.Arch == disasm.ARM64 || !parts.HasConstant {
		return
	}
	switch addr := s.wrap(uint64(parts.Constant)); {
	case parts.Rebases:
		parts.Constant, parts.HasConstant, parts.Placed = 0, false, true
	case s.isAddress(in, addr):
		parts.Constant, parts.HasConstant = 0, false
		s.operands = append(s.operands, operand{addr: addr, bound: true, inside: addr != s.function.Entry && s.isInside(addr)})
	}
}

func (s *scanner) addressInOffset(in *disasm.Inst, parts *disasm.Parts) (addr uint64, ok bool) {
	offset := s.wrap(uint64(parts.Offset))
	switch {
	case parts.Placed:
		return in.Data, in.Access != disasm.NoAccess
	case !parts.Wide || parts.OnStack:
	case parts.InThread:
		return offset, parts.Offset < 0
	case s.isAddress(in, offset):
		return offset, true
	case in.Access != disasm.NoAccess && (in.Data-offset == s.Base || s.Arch == disasm.X86):
		// MSVC reaches tables from the image's base, and 32-bit code all its data from one register.
		return in.Data, s.SectionAt(in.Data) != nil
	case s.Format == target.PE && s.Arch == disasm.AMD64 && s.usesBase && parts.Offset >= 0x1000:
		return s.Base + offset, s.SectionAt(s.Base+offset) != nil
	}
	return 0, false
}

// isAddress also takes the address just after a section, where an array may end.
func (s *scanner) isAddress(in *disasm.Inst, constant uint64) bool {
	return s.IsAddress(in, constant) || s.Literals == objfile.AnyLiteral && s.isVariable(s.SectionAt(constant-1))
}

func (r *reader) wrap(addr uint64) uint64 {
	if r.PointerSize == 4 {
		return uint64(uint32(addr))
	}
	return addr
}

func (s *scanner) isInside(addr uint64) bool { return s.function.Bounds(addr) }

// ordinal counts the steps before an address, which neither padding nor the length of a jump changes.
func (s *scanner) ordinal(addr uint64) uint64 {
	low, high := 0, len(s.steps)
	for low < high {
		if middle := (low + high) / 2; s.steps[middle].addr < addr {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return uint64(low)
}

func (s *scanner) draft() draft {
	d := draft{function: s.function, instructions: len(s.steps)}
	var tables []uint64
	for _, sw := range s.switches {
		tables = append(tables, sw.Table.Addr)
		for _, addr := range s.Cases(sw.Table) {
			if d.code = match.Mix(d.code, 0); s.isInside(addr) {
				d.code = match.Mix(d.code, s.ordinal(addr))
			}
		}
	}
	slices.Sort(tables)
	s.outside = s.outside[:0]
	var empty uint64
	for i, step := range s.steps {
		d.code = match.Mix(d.code, step.digest)
		for _, o := range s.operands[step.first:][:step.count] {
			if o.inside {
				d.code = match.Mix(d.code, s.ordinal(o.addr))
			} else {
				_, o.cases = slices.BinarySearch(tables, o.addr)
				if o.bound && s.takesEdgeAgain(i+1, o.addr) {
					empty = o.addr
				}
				o.empty, o.around = o.bound && o.addr == empty, s.around(i)
				s.outside = append(s.outside, o)
			}
		}
	}
	d.outside = slices.Clone(s.outside)
	return d
}

// takesEdgeAgain reports whether a step takes the address that the one before it took, at the edge of a section. That is
// how code measures a section that turned out empty, as GCC's start-up code does in nearly every program.
func (s *scanner) takesEdgeAgain(i int, addr uint64) bool {
	if i == len(s.steps) || s.steps[i].count == 0 {
		return false
	}
	o := s.operands[s.steps[i].first]
	if !o.bound || o.addr != addr {
		return false
	}
	at, before := s.SectionAt(addr), s.SectionAt(addr-uint64(s.PointerSize)) // the address is aligned, and a section's end need not be
	return at != before && (s.isVariable(at) || s.isVariable(before))
}

func (s *scanner) around(i int) uint32 {
	var digest uint64
	for _, step := range s.steps[max(i-1, 0):min(i+2, len(s.steps))] {
		digest = match.Mix(digest, step.digest)
	}
	return uint32(digest) | 1
}

func (r *reader) Details(function int) (d match.Details) {
	s := r.scan(function, func(_ *disasm.Inst, parts disasm.Parts, _ []operand) {
		operation := match.Mix(1, parts.Operation)
		if d.Operations = append(d.Operations, operation); parts.Conditional {
			d.Conditions = append(d.Conditions, operation)
		}
		if parts.HasConstant && (parts.HasOffset || !parts.OnStack) {
			d.Constants = append(d.Constants, uint64(parts.Constant))
		}
		if parts.HasOffset && !parts.OnStack {
			d.Offsets = append(d.Offsets, uint64(parts.Offset))
		}
	})
	visited := d.Operations
	d.Operations = make([]uint64, 0, len(visited))
	for _, run := range s.runs {
		d.Operations = append(d.Operations, visited[run.start:run.end]...)
	}
	for _, step := range s.steps {
		d.Addresses = append(d.Addresses, step.addr)
	}
	return d
}
