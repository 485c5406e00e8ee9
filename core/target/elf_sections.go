package target

import (
	"debug/elf"
	"slices"
)

// checkSections sets aside the section headers of a linked file as far as they are false, since
// the system loads it by its segments alone. It reports whether any are left.
func (t *Target) checkSections(f *elfFile, loads []elf.Prog64) bool {
	h := f.header
	if h.Shoff == 0 && h.Shnum == 0 {
		return false
	}
	// A count or index that does not fit the header is in the first section.
	count, names := uint64(h.Shnum), uint64(h.Shstrndx)
	if first := f.sections(1); first != nil {
		if count == 0 {
			count = first[0].Size
		}
		if elf.SectionIndex(names) == elf.SHN_XINDEX {
			names = uint64(first[0].Link)
		}
		if count == 0 {
			return false
		}
	}
	table := sectionTable{f, f.sections(count)}
	var flaw string
	switch {
	case table.all == nil:
		flaw = "lie past the end of the file, which may have been cut short"
	case h.Shoff == 0 || uint64(h.Shentsize) != f.sectionSize():
		flaw = "have a false offset or size"
	case table.contradicts(loads):
		flaw = "contradict its segments"
	case names != 0 && !table.namedBy(names):
		found := table.findNames()
		if found < 0 {
			flaw = "have no table of names"
			break
		}
		t.noteDamage("its header points to the wrong table of section names. The right one was used")
		t.mend(f, f.pick(50, 62), 2, uint64(found))
	}
	if flaw != "" {
		t.noteDamage("its section headers %s. It was read by its segments, as the system loads it, so names that only its symbol table or debug data holds are missing, and some functions may be", flaw)
		t.mend(f, f.pick(32, 40), f.pick(4, 8), 0) // e_shoff
		t.mend(f, f.pick(48, 60), 4, 0)            // e_shnum and e_shstrndx
		return false
	}
	lost := 0
	for i, s := range table.all {
		if !table.readable(s) {
			lost++
			at := h.Shoff + uint64(i)*f.sectionSize()
			t.mend(f, at+4, 4, uint64(elf.SHT_NULL))
			t.mend(f, at+f.pick(20, 32), f.pick(4, 8), 0) // sh_size
		}
	}
	if lost > 0 {
		t.noteDamage("%d of the sections that are not loaded cannot be read. Any names or debug data in them are missing", lost)
	}
	return true
}

type sectionTable struct {
	*elfFile
	all []elf.Section64
}

func (t sectionTable) isStrings(index uint64) bool {
	return index < uint64(len(t.all)) && elf.SectionType(t.all[index].Type) == elf.SHT_STRTAB && holds(t.SectionReader, t.all[index].Off, t.all[index].Size)
}

func (t sectionTable) readable(s elf.Section64) bool {
	switch kind := elf.SectionType(s.Type); {
	case kind == elf.SHT_NULL || kind == elf.SHT_NOBITS || s.Size == 0:
		return true
	case (kind == elf.SHT_SYMTAB || kind == elf.SHT_DYNSYM) && !t.isStrings(uint64(s.Link)):
		return false
	}
	return holds(t.SectionReader, s.Off, s.Size)
}

func (t sectionTable) namedBy(index uint64) bool {
	return t.isStrings(index) && !slices.ContainsFunc(t.all, func(s elf.Section64) bool { return uint64(s.Name) > t.all[index].Size })
}

// findNames returns the index of the table that calls itself .shstrtab, or -1.
func (t sectionTable) findNames() int {
	const own = ".shstrtab\x00"
	found := slices.IndexFunc(t.all[:min(len(t.all), int(elf.SHN_LORESERVE))], func(s elf.Section64) bool {
		var name [len(own)]byte
		return elf.SectionType(s.Type) == elf.SHT_STRTAB && readAt(t.SectionReader, t.order, s.Off+uint64(s.Name), &name) == nil && string(name[:]) == own
	})
	if found < 0 || !t.namedBy(uint64(found)) {
		return -1
	}
	return found
}

// contradicts reports whether the sections would put other bytes in memory than the segments do, or hide all the code.
func (t sectionTable) contradicts(loads []elf.Prog64) bool {
	const maxCompared = 256 // keeps the work linear
	// On other processors an address may count words, or be in one of several spaces.
	flat := slices.Contains([]string{X86, AMD64, ARM, ARM64, MIPS, RISCV, PowerPC}, elfMachines[elf.Machine(t.header.Machine)]) && len(loads) <= maxCompared
	hasCode := false
	for _, s := range t.all {
		if elf.SectionFlag(s.Flags)&elf.SHF_ALLOC == 0 || s.Size == 0 {
			continue
		}
		hasCode = hasCode || elf.SectionFlag(s.Flags)&elf.SHF_EXECINSTR != 0
		if !t.readable(s) || flat && elf.SectionType(s.Type) == elf.SHT_PROGBITS && misplaced(s, loads) {
			return true
		}
	}
	return !hasCode && t.header.Entry != 0 && slices.ContainsFunc(loads, func(p elf.Prog64) bool {
		return elf.ProgFlag(p.Flags)&elf.PF_X != 0 && t.header.Entry-p.Vaddr < p.Filesz
	})
}

// misplaced reports whether segments load a section's address or its bytes, but none loads the one at the other.
func misplaced(s elf.Section64, loads []elf.Prog64) bool {
	loaded := false
	for _, p := range loads {
		if s.Addr-p.Vaddr < p.Filesz || s.Off-p.Off < p.Filesz && elf.SectionFlag(s.Flags)&elf.SHF_EXECINSTR != 0 {
			if s.Addr-p.Vaddr == s.Off-p.Off {
				return false
			}
			loaded = true
		}
	}
	return loaded
}
