// Package disasm decodes x86, x86-64 and arm64 instructions.
//
// [Decoder.Step] finds an instruction's length, flow and references without
// allocating, which is all that a pass over a whole file needs. [Decoder.Text]
// spells one instruction with golang.org/x/arch. The length always comes from
// Step, so an instruction that x/arch misreads cannot shift those after it.
package disasm

// Arch is an instruction set.
type Arch uint8

// The instruction sets. The zero Arch cannot be decoded.
const (
	X86 Arch = iota + 1
	AMD64
	ARM64
)

// Flow says where execution goes after an instruction.
type Flow uint8

// The kinds of flow.
const (
	Next Flow = iota
	Call
	Branch // a conditional jump
	Jump
	Return
	Halt
	Invalid
)

// HasDestination reports whether the flow is a call, a branch or a jump.
func (f Flow) HasDestination() bool { return f >= Call && f <= Jump }

// Via says how a call or jump finds its destination.
type Via uint8

// The ways to a destination.
const (
	Direct   Via = iota // Target is the destination
	Register            // Target is the destination, which a register holds
	Slot                // Target holds the destination
	Table               // [State.Table] lists the destinations; with flow Next, an entry of the table at Target is added to Target
	Unknown             // it is computed at run time
)

// Access says what an instruction does with the memory at an address.
type Access uint8

// The kinds of access.
const (
	NoAccess Access = iota
	Address         // it only takes the address
	Read
	Write
	ReadWrite
)

// Inst is what an instruction does, as far as flow and references go.
type Inst struct {
	Addr   uint64
	Target uint64
	Data   uint64 // the address that Access applies to
	// Literal is a constant operand that could be an absolute address.
	Literal       uint64
	LiteralAccess Access
	Access        Access
	Len           uint8
	Flow          Flow
	Via           Via
	// Carried is set when Target reached the instruction in a register, so that
	// another path may bring another value.
	Carried bool
	// Indexed is set when Data or Literal is a table that the instruction indexes, and that no other has taken.
	Indexed bool
	// Filler marks an instruction of the kind that pads code.
	Filler bool
	// Odd marks a valid instruction that compilers do not emit.
	Odd bool
	// Glue marks an instruction that a stub may run before its jump.
	Glue bool
	// These two are for the caller to set: on a call that does not come back,
	// and on padding that nothing runs.
	NoReturn, Unreached bool
}

// End is the address after the instruction.
func (in *Inst) End() uint64 { return in.Addr + uint64(in.Len) }

// FallsThrough reports whether execution can go on at End.
func (in *Inst) FallsThrough() bool { return in.Flow <= Branch && !in.NoReturn }

// Decoder decodes the instructions of one image. It is safe for concurrent use.
type Decoder struct {
	Arch Arch
	// Memory returns the bytes from an address to the end of its section.
	Memory func(addr uint64) []byte
}

// Step decodes the instruction at the start of code, which is loaded at pc, and
// applies it to state.
func (d *Decoder) Step(in *Inst, code []byte, pc uint64, state *State) {
	*in = Inst{Addr: pc}
	if d.Arch == ARM64 {
		stepARM64(in, code, state)
	} else {
		d.stepX86(in, code, state)
	}
}
