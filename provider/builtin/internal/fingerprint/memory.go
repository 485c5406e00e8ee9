package fingerprint

import (
	"fmt"
	"slices"
	"sort"
	"sync"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
)

// memory is the writable data of a program, as the file has it.
type memory struct {
	*reader
	// taken holds the addresses that code or data points to, or that have a symbol, ascending.
	taken  func() []uint64
	counts func() *[256]int
}

func newMemory(r *reader, b *match.Build) *memory {
	m := &memory{reader: r}
	m.taken, m.counts = sync.OnceValue(func() []uint64 { return m.findTaken(b) }), sync.OnceValue(m.countBytes)
	return m
}

func (m *memory) findTaken(b *match.Build) (taken []uint64) {
	for i := range b.Functions {
		for _, ref := range b.Functions[i].Refs {
			if ref.Kind == match.Variable && ref.Bound {
				taken = append(taken, ref.Target)
			}
		}
	}
	for _, pointer := range m.Pointers {
		if pointer.Import == 0 && m.isVariable(m.SectionAt(pointer.Target)) && !m.SectionAt(pointer.Addr).HoldsCode() {
			taken = append(taken, pointer.Target)
		}
	}
	for _, v := range b.Variables {
		taken = append(taken, v.Address, v.Address+v.Size)
	}
	slices.Sort(taken)
	return slices.Compact(taken)
}

func (m *memory) holdsVariables(s *objfile.Section) bool {
	return m.isVariable(s) && s.Role == objfile.Data
}

func (m *memory) Initial(addr uint64) (data []byte, size int) {
	const longest = 1 << 20
	section, taken := m.SectionAt(addr), m.taken()
	if !m.holdsVariables(section) {
		return nil, 0
	}
	end := min(section.Addr+section.Size, addr+longest)
	if i := sort.Search(len(taken), func(i int) bool { return taken[i] > addr }); i < len(taken) {
		end = min(end, taken[i])
	}
	if size = int(end - addr); section.Bytes == nil {
		return nil, size
	}
	return m.neutral(addr, size), size
}

func (m *memory) Spell(addr uint64) string {
	if pointer, ok := m.pointerAt(addr); ok {
		return m.spellPointer(pointer)
	} else if _, ok := m.pointerAt(addr - 4); ok && m.PointerSize == 8 {
		return ""
	}
	var word [4]byte
	copy(word[:], m.At(addr))
	return fmt.Sprintf("bytes(% x)", word)
}

// pointerAt also knows the pointers of a program at a fixed address, which only their values give away.
func (m *memory) pointerAt(addr uint64) (objfile.Pointer, bool) {
	if data := m.At(addr); m.Literals == objfile.AnyLiteral && addr%uint64(m.PointerSize) == 0 && len(data) >= m.PointerSize {
		if to := m.Word(data); m.isFixedAddress(to) {
			return objfile.Pointer{Addr: addr, Target: to}, true
		}
	}
	return m.PointerAt(addr)
}

func (m *memory) Count(value byte) int { return m.counts()[value] }

func (m *memory) countBytes() *[256]int {
	var counts [256]int
	for i := range m.Sections {
		if s := &m.Sections[i]; m.holdsVariables(s) {
			for _, value := range m.neutral(s.Addr, len(s.Bytes)) {
				counts[value]++
			}
		}
	}
	return &counts
}
