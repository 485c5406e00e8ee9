// Package fingerprint describes a program for package match: each function's code with
// the addresses taken out, and what those addresses stood for.
package fingerprint

import (
	"slices"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// reader is a program with what all its fingerprints share.
type reader struct {
	*program.Program
	functions []*program.Function
	entries   []uint64 // of functions
	starts    []uint64 // of the things in data, ascending
	constant  map[*objfile.Section]bool
	scanners  sync.Pool
}

// Read describes a program whose code can be disassembled.
func Read(p *program.Program) *match.Build {
	r := &reader{Program: p, constant: constantSections(p)}
	for _, f := range p.Functions() {
		if f.Import == 0 && !p.IsStub(f) {
			r.functions, r.entries = append(r.functions, f), append(r.entries, f.Entry)
		}
	}
	r.starts = p.DataStarts()
	r.scanners.New = func() any { return r.newScanner() }
	b := &match.Build{Functions: make([]match.Function, len(r.functions)), Reader: r, Variables: r.variables()}

	const functionsPerBatch = 256
	texts := make([][]string, (len(r.functions)+functionsPerBatch-1)/functionsPerBatch)
	_ = parallel.Each(len(texts), func(s **scanner, batch int) error { // no step fails
		if *s == nil {
			*s = r.newScanner()
		}
		for i := batch * functionsPerBatch; i < min(len(r.functions), (batch+1)*functionsPerBatch); i++ {
			b.Functions[i] = (*s).fingerprint(r.functions[i])
		}
		texts[batch], (*s).texts = (*s).texts, nil
		return nil
	})
	b.Strings = slices.Concat(texts...)
	r.readPointers(b)
	for number := range p.Imports {
		b.Imports = append(b.Imports, strings.TrimPrefix(p.ImportName(int32(number+1)), "<EXTERNAL>::"))
	}
	for _, list := range []*[]string{&b.Imports, &b.Strings} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return b
}

// readPointers adds the strings that data points at, and the functions that follow one another in a table.
func (r *reader) readPointers(b *match.Build) {
	const widestRecord = 64
	last, lastAt := -1, uint64(0)
	for _, pointer := range r.Pointers {
		if pointer.Import != 0 {
			continue
		}
		switch to := r.SectionAt(pointer.Target); {
		case r.constant[to] && !to.Writable:
			if text, ok := r.textAt(pointer.Target); ok {
				b.Strings = append(b.Strings, text)
			}
		case to.HoldsCode() && !r.IsSlot(pointer.Addr):
			if i, ok := slices.BinarySearch(r.entries, pointer.Target); ok {
				if last >= 0 && pointer.Addr-lastAt <= widestRecord {
					b.Neighbours = append(b.Neighbours, [2]int32{int32(last), int32(i)})
				}
				last, lastAt = i, pointer.Addr
			}
		}
	}
}

func (r *reader) variables() (named []match.NamedVariable) {
	for _, s := range r.Symbols {
		// A name with a dot is numbered by the compiler, or merges several variables.
		if !s.Function && !strings.Contains(s.Name, ".") && r.isVariable(r.SectionAt(s.Addr)) && (s.Size > 0 || r.Format != target.ELF) {
			named = append(named, match.NamedVariable{Name: s.Name, Address: s.Addr, Size: uint64(s.Size)})
		}
	}
	return named
}

func (r *reader) Name(function int) string { return r.FunctionName(r.functions[function]) }
