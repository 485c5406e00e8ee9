package disasm

import "math/bits"

// State holds what one path through a function has put in the registers: just
// enough to pair adrp with its user, and to follow import slots and switch
// tables. The zero State knows nothing.
type State struct {
	known  uint32 // a bit for each register whose kind and value hold
	kinds  [32]kind
	values [32]uint64
	table  JumpTable
	// compared is the last comparison with a constant, while its flags hold.
	compared comparison
	// pushedPC is the address that a call to the next instruction left on the stack.
	pushedPC uint64
}

type kind uint8

const (
	unknown     kind = iota
	page             // the result of adrp
	address          // a known address
	loaded           // the word stored at a known address
	index            // a number below the value
	offsetBy4        // four times such a number
	tableEntry       // an entry of State.table
	offsetEntry      // a signed 32-bit entry, at an unknown index, of the table at the value
	element          // an address plus an unknown index; the bits from strideShift on say how far that is shifted
	tableTarget      // an entry of State.table, added to its base
)

const strideShift = 56

type value struct {
	kind kind
	n    uint64
}

// maxCases bounds the switch tables that are followed.
const maxCases = 1 << 16

// JumpTable describes the destinations of a switch: Count entries of Size bytes
// at Addr, each shifted left and added to Base.
type JumpTable struct {
	Addr, Base  uint64
	Count       uint32
	Size, Shift uint8
	Signed      bool
}

// Table describes the jump that was just decoded with [Via] Table.
func (s *State) Table() JumpTable { return s.table }

// comparison is an unsigned comparison of a register or of memory with limit.
type comparison struct {
	active   bool
	inMemory bool
	// bounded says that the operand is known to be below limit.
	bounded bool
	// boundedIfTaken and boundedIfNot say which way of the last branch bounds it.
	boundedIfTaken, boundedIfNot bool
	register                     uint8
	memory                       uint64 // identifies the operand
	limit                        uint64
}

func (s *State) get(register uint8) value {
	if s.known>>register&1 == 0 {
		return value{}
	}
	return value{s.kinds[register&31], s.values[register&31]}
}

// KeepCommon forgets all but the addresses that other holds too.
func (s *State) KeepCommon(other *State) {
	for known := s.known; known != 0; known &= known - 1 {
		register := uint8(bits.TrailingZeros32(known))
		if v := s.get(register); v != other.get(register) || v.kind != page && v.kind != address {
			s.known &^= 1 << register
		}
	}
	s.compared = comparison{}
}

// HoldsLoadedWord reports whether a register holds the word that is stored at a known address.
func (s *State) HoldsLoadedWord() bool {
	for known := s.known; known != 0; known &= known - 1 {
		if s.kinds[bits.TrailingZeros32(known)] == loaded {
			return true
		}
	}
	return false
}

func (s *State) set(register uint8, v value) {
	s.clobber(1 << register)
	if v.kind != unknown {
		s.known |= 1 << register
		s.kinds[register&31], s.values[register&31] = v.kind, v.n
	}
}

func (s *State) clobber(registers uint32) {
	s.known &^= registers
	if !s.compared.inMemory && registers>>s.compared.register&1 != 0 {
		s.compared.active = false
	}
}

// branchOn records an unsigned branch on the last comparison. It is taken when
// the operand is on the low side if takenIfLow; the low side has the limit
// itself if inclusive.
func (s *State) branchOn(takenIfLow, inclusive bool) {
	c := &s.compared
	if !c.active || c.bounded {
		return
	}
	c.boundedIfTaken, c.boundedIfNot = takenIfLow, !takenIfLow
	if inclusive {
		c.limit++
	}
}

// Assume tells the state which way the branch that was just decoded went.
func (s *State) Assume(taken bool) {
	c := &s.compared
	if !c.active || !c.boundedIfTaken && !c.boundedIfNot {
		return
	}
	switch bounded := taken == c.boundedIfTaken && c.limit <= maxCases; {
	case bounded && c.inMemory:
		c.bounded, c.boundedIfTaken, c.boundedIfNot = true, false, false
	case bounded:
		s.set(c.register, value{index, c.limit})
	default:
		c.active = false
	}
}

// loadEntry is the value read from a table of size-byte entries at base.
func (s *State) loadEntry(base uint64, at value, size uint8, signed bool) value {
	if at.kind != index && size == 4 && signed {
		return value{offsetEntry, base}
	} else if at.kind != index {
		return value{}
	}
	s.clobberTableValues()
	s.table = JumpTable{Addr: base, Count: uint32(at.n), Size: size, Signed: signed}
	return value{kind: tableEntry}
}

func (s *State) clobberTableValues() {
	for register, kind := range s.kinds {
		if kind == tableEntry || kind == tableTarget {
			s.known &^= 1 << register
		}
	}
}

// addEntry is the sum of base and entry<<shift.
func (s *State) addEntry(in *Inst, base, entry value, shift uint8) value {
	if entry.kind == address && shift == 0 {
		base, entry = entry, base
	}
	if base.kind == address && shift == 0 && (entry == value{offsetEntry, base.n} || entry.kind == tableEntry && s.table.Addr == base.n && s.table.Size == 4) {
		in.Via, in.Target = Table, base.n
	}
	if base.kind != address || entry.kind != tableEntry {
		return value{}
	}
	s.table.Base, s.table.Shift = base.n, shift
	return value{kind: tableTarget}
}

// transfer sets the destination of a call or jump to the value v.
func (s *State) transfer(in *Inst, v value, pointerSize uint8) {
	switch {
	case v.kind == loaded:
		in.Via, in.Target = Slot, v.n
	case v.kind == address:
		in.Via, in.Target = Register, v.n
	case in.Flow == Jump && (v.kind == tableTarget || v.kind == tableEntry && s.table.Size == pointerSize):
		in.Via = Table
	default:
		in.Via = Unknown
	}
}

// FirstArgument says what the first argument register of the System V and Arm
// conventions holds: an address, or the word stored at one.
func (d *Decoder) FirstArgument(s *State) (addr uint64, via Via) {
	register := uint8(rdi)
	if d.Arch == ARM64 {
		register = 0
	}
	switch v := s.get(register); {
	case d.Arch == X86:
	case v.kind == address:
		return v.n, Direct
	case v.kind == loaded:
		return v.n, Slot
	}
	return 0, Unknown
}

// WithGOT is the state in which a 32-bit import stub is entered: ebx holds the
// address of the global offset table.
func WithGOT(got uint64) State {
	var s State
	s.set(rbx, value{address, got})
	return s
}
