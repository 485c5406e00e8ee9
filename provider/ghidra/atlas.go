package ghidra

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin"
)

// atlasHeader is the small part of an atlas, as Atlas.java takes it. The tables and the memory go in files.
// Addresses are text, since they may not fit a JSON number, and signed, since Java's are.
type atlasHeader struct {
	Format       string       `json:"format"`
	Language     string       `json:"language"`
	CompilerSpec string       `json:"compilerSpec"`
	Compiler     string       `json:"compiler"`
	Base         int64        `json:"base,string"`
	Placeholders int64        `json:"placeholders,string"`
	Blocks       []atlasBlock `json:"blocks"`

	RecoverParameters bool `json:"recoverParameters"`
}

type atlasBlock struct {
	Start      int64 `json:"start,string"`
	Size       int64 `json:"size,string"`
	Filled     bool  `json:"filled"`
	Writable   bool  `json:"writable"`
	Executable bool  `json:"executable"`
	Literals   bool  `json:"literals"`
}

func (s *start) writeAtlas(ctx context.Context, folder scratch) (*atlasHeader, error) {
	s.report("reading the file")
	atlas, err := s.atlas(ctx)
	if err != nil {
		return nil, err
	}
	header := newAtlasHeader(s.target, atlas)
	err = errors.Join(
		writeBuffered(filepath.Join(string(folder), "atlas"), func(w *bufio.Writer) { writeTables(w, atlas) }),
		writeBuffered(filepath.Join(string(folder), "memory"), func(w *bufio.Writer) { writeMemory(w, atlas, uint64(header.Placeholders)) }),
	)
	if err != nil {
		return nil, fault.File("write to", tempDir(s.env), err)
	}
	return header, nil
}

// writeBuffered relies on a bufio.Writer keeping its first error until it is flushed.
func writeBuffered(path string, write func(*bufio.Writer)) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	w := bufio.NewWriterSize(file, 256<<10)
	write(w)
	return errors.Join(w.Flush(), file.Close())
}

// newAtlasHeader makes the choices that Ghidra's loader for the format would.
func newAtlasHeader(t target.Target, atlas *builtin.Atlas) *atlasHeader {
	const page = 0x1000
	h := &atlasHeader{Format: t.Format, Base: int64(atlas.Base), Compiler: "unknown", RecoverParameters: atlas.Calls != nil}
	h.Language, h.CompilerSpec = rawLanguage(t.Processor())
	h.CompilerSpec = cmp.Or(h.CompilerSpec, defaultCompiler)
	var end uint64
	for _, b := range atlas.Blocks {
		h.Blocks, end = append(h.Blocks, atlasBlock{int64(b.Start), int64(b.End - b.Start), b.Bytes != nil, b.Writable, b.Executable, b.Literals}), b.End
	}
	switch t.Format {
	case target.PE:
		h.CompilerSpec, h.Compiler = "windows", "gcc:unknown"
		if len(atlas.Blocks) > 0 && atlas.Blocks[0].Start == atlas.Base {
			h.chooseWindowsCompiler(atlas.Blocks[0].Bytes, t.Processor())
		}
	case target.MachO, target.MachOUniversal:
		if h.Format = target.MachO; t.Processor() == target.ARM64 {
			h.Language = "AARCH64:LE:64:AppleSilicon"
		}
	}
	placeholders := end + -end%page
	last := placeholders + uint64(len(atlas.Imports)*atlas.PointerSize) - 1
	if t.Format != target.PE && len(atlas.Imports) > 0 && last > end && last>>(8*atlas.PointerSize-1) <= 1 {
		h.Placeholders = int64(placeholders)
	}
	switch {
	case atlas.Language == "rust":
		h.Compiler = "rustc"
	case atlas.Language == "go" && (t.Processor() == target.AMD64 || t.Processor() == target.ARM64 && t.Format != target.PE):
		h.CompilerSpec, h.Compiler = "golang", "golang"
	}
	return h
}

// chooseWindowsCompiler tells Microsoft's linker by its "Rich" header, and LLVM's by its short DOS stub.
func (h *atlasHeader) chooseWindowsCompiler(headers []byte, processor string) {
	const headerPointer, afterShortStub = 0x3c, 0x78
	if len(headers) < headerPointer+4 {
		return
	}
	switch stub := headers[:min(len(headers), int(binary.LittleEndian.Uint32(headers[headerPointer:])&0xffff))]; {
	case bytes.Contains(stub, []byte("Rich")):
		h.Compiler = "visualstudio:unknown"
	case len(stub) == afterShortStub && processor != target.ARM64:
		h.CompilerSpec, h.Compiler = "clangwindows", "clang:unknown"
	}
}

// writeMemory writes the bytes of each block as the loader would leave them. Without placeholders, an import's slot keeps the file's bytes.
func writeMemory(w *bufio.Writer, atlas *builtin.Atlas, placeholders uint64) {
	size, pointers := uint64(atlas.PointerSize), atlas.Pointers
	for _, b := range atlas.Blocks {
		next := b.Start // the first address that is not yet written
		for ; len(pointers) > 0 && pointers[0].Addr < b.End; pointers = pointers[1:] {
			p := pointers[0]
			if b.Bytes == nil || p.Addr < next || b.End-p.Addr < size || p.Import != 0 && placeholders == 0 {
				continue
			}
			if p.Import != 0 {
				p.Target = placeholders + uint64(p.Import-1)*size
			}
			_, _ = w.Write(b.Bytes[next-b.Start : p.Addr-b.Start])
			_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), p.Target)[:size])
			next = p.Addr + size
		}
		if b.Bytes != nil {
			_, _ = w.Write(b.Bytes[next-b.Start:])
		}
	}
}

// writeTables writes each table as a count and rows of numbers, in the order that Atlas.java reads them, and then the names.
func writeTables(w *bufio.Writer, atlas *builtin.Atlas) {
	const longestName = 2000 // that Ghidra takes
	var names []byte
	name := func(text string) uint64 {
		text = text[:min(len(text), longestName)]
		names = append(names, text...)
		return uint64(len(names)-len(text))<<32 | uint64(len(text))
	}
	row := func(cells ...uint64) {
		for _, cell := range cells {
			_, _ = w.Write(binary.LittleEndian.AppendUint64(w.AvailableBuffer(), cell))
		}
	}
	table(row, atlas.Routines, func(r builtin.Routine) {
		row(r.Entry, bit(r.NoReturn), uint64(r.Purge), r.Onward.Addr, uint64(r.Onward.Import))
	})
	byFunction := slices.Clone(atlas.Parts)
	slices.SortStableFunc(byFunction, func(a, b builtin.Part) int { return cmp.Compare(a.Entry, b.Entry) })
	table(row, byFunction, func(p builtin.Part) { row(p.Entry, p.Start, p.End) })
	table(row, atlas.Parts, func(p builtin.Part) { row(p.Start, p.End-p.Start, p.Entry) })
	table(row, atlas.Symbols, func(s builtin.Symbol) { row(s.Addr, uint64(s.Size), name(s.Name)) })
	table(row, atlas.Imports, func(i builtin.Imported) { row(name(i.Name), name(i.Library), bit(i.Function), bit(i.NoReturn)) })
	table(row, atlas.Pointers, func(p builtin.Pointer) { row(p.Addr, p.Target, uint64(p.Import), bit(p.Slot)) })
	encodings := []string{"US-ASCII", "UTF-8", "UTF-16", "UTF-32"}
	table(row, atlas.Strings, func(s builtin.String) {
		row(s.Address, uint64(s.Length), uint64(slices.Index(encodings, s.Encoding)), bit(s.Terminated))
	})
	table(row, atlas.Uses, func(u builtin.Use) { row(u.To, u.From*bit(u.Read)) })
	table(row, atlas.Calls, func(c builtin.Call) { row(c.Caller, c.Callee) })
	_, _ = w.Write(names)
}

func table[T any](row func(...uint64), items []T, write func(T)) {
	row(uint64(len(items)))
	for _, item := range items {
		write(item)
	}
}

func bit(set bool) uint64 {
	if set {
		return 1
	}
	return 0
}
