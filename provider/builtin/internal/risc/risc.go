// Package risc finds the references in MIPS, PowerPC and RISC-V code.
//
// It is no disassembler. It knows the branches, the instructions that build an
// address from two halves, and which registers the common others may write.
// After any instruction that it does not know, it forgets every register.
package risc

import (
	"encoding/binary"
	"iter"
	"math"

	"github.com/rea-conform/rea/provider/builtin/internal/disasm"
)

// Arch is an instruction set.
type Arch uint8

// The instruction sets. The zero Arch cannot be scanned.
const (
	MIPS Arch = iota + 1 // before release 6
	PowerPC
	RISCV
)

// Ref is a reference from an instruction. Either Flow or Access is set.
type Ref struct {
	From, To uint64
	Flow     disasm.Flow
	Access   disasm.Access
	// Absolute is set if To is a constant, not a distance from the instruction.
	Absolute bool
}

// Scanner scans the code of one image.
type Scanner struct {
	Arch  Arch
	Order binary.ByteOrder
	Wide  bool // registers and addresses have 64 bits
}

// registers is a set of general registers.
type registers uint32

const all registers = math.MaxUint32

func only(register uint32) registers { return 1 << register }

// inst is what an instruction does. The zero inst has no known length.
type inst struct {
	size   int
	flow   disasm.Flow
	access disasm.Access
	// value is the destination of a flow, or the upper half that sets takes.
	// With a base, it is the lower half to add to that register.
	value    uint64
	absolute bool
	based    bool
	base     uint32
	sets     uint32 // register 0 never holds an address
	writes   registers
	// writesLater takes effect after the next instruction, which is in a delay slot.
	writesLater registers
}

// lowerHalf is an instruction that adds offset to a register to make an address.
func lowerHalf(access disasm.Access, base uint32, offset uint64, writes registers) inst {
	return inst{access: access, based: true, base: base, value: offset, writes: writes}
}

// field returns width bits of word, starting at bit low.
func field(word uint32, low, width int) uint32 { return word >> low & (1<<width - 1) }

// signed extends the sign of the low width bits of value.
func signed(value uint32, width int) uint64 {
	return uint64(int64(value) << (64 - width) >> (64 - width))
}

// Refs yields the references of a function whose code is loaded at pc.
func (s Scanner) Refs(code []byte, pc uint64) iter.Seq[Ref] {
	return func(yield func(Ref) bool) {
		var (
			upper          [32]Ref
			known, delayed registers
		)
		for in := s.decode(code, pc); in.size > 0; in = s.decode(code, pc) {
			ref := Ref{From: pc, To: in.value, Flow: in.flow, Access: in.access, Absolute: in.absolute}
			if in.based {
				ref.To, ref.Absolute = upper[in.base].To+in.value, upper[in.base].Absolute
			}
			if !s.Wide {
				ref.To &= math.MaxUint32
			}
			refers := in.flow != disasm.Next || in.access != disasm.NoAccess
			if refers && (!in.based || known&only(in.base) != 0) && !yield(ref) {
				return
			}
			if in.sets != 0 {
				upper[in.sets] = ref
				known |= only(in.sets)
			}
			known, delayed = known&^(in.writes|delayed), in.writesLater
			code, pc = code[in.size:], pc+uint64(in.size)
		}
	}
}

func (s Scanner) decode(code []byte, pc uint64) (in inst) {
	switch {
	case s.Arch == RISCV:
		return decodeRISCV(code, pc, s.Wide)
	case len(code) < 4 || pc%4 != 0:
		return in
	case s.Arch == PowerPC:
		return decodePowerPC(code, s.Order, pc, s.Wide)
	}
	in = decodeMIPS(s.Order.Uint32(code), pc)
	in.size = 4
	return in
}
