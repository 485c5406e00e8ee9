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
}

// Read describes a program whose code can be disassembled.
func Read(p *program.Program) *match.Build {
	r := &reader{Program: p, constant: constantSections(p)}
	drafts := r.draftWhileIndexing()
	for _, f := range p.Functions() {
		if f.Import == 0 && !p.IsStub(f) {
			r.functions, r.entries = append(r.functions, f), append(r.entries, f.Entry)
		}
	}
	r.starts = p.DataStarts()
	b := &match.Build{Functions: make([]match.Function, len(r.functions)), Reader: r, Variables: r.variables()}
	r.finish(b, drafts)
	r.readPointers(b)
	if !p.PackedStrings() {
		b.Memory = newMemory(r, b)
	}
	for number := range p.Imports {
		b.Imports = append(b.Imports, strings.TrimPrefix(p.ImportName(int32(number+1)), "<EXTERNAL>::"))
	}
	for _, list := range []*[]string{&b.Imports, &b.Strings} {
		slices.Sort(*list)
		*list = slices.Compact(*list)
	}
	return b
}

// draftWhileIndexing spares the code a second pass, unless the first has been made already.
func (r *reader) draftWhileIndexing() map[*program.Function]draft {
	var mu sync.Mutex
	var scanners []*scanner
	r.IndexWith(func() program.Watcher {
		mu.Lock()
		defer mu.Unlock()
		scanners = append(scanners, &scanner{reader: r})
		return scanners[len(scanners)-1]
	})
	drafts := map[*program.Function]draft{}
	for _, s := range scanners {
		for _, d := range s.drafts {
			drafts[d.function] = d
		}
	}
	return drafts
}

// finish makes the fingerprints, and gathers the strings that they refer to.
func (r *reader) finish(b *match.Build, drafts map[*program.Function]draft) {
	type worker struct {
		*resolver
		scanner *scanner
		tracer  *program.Tracer
	}
	var mu sync.Mutex
	var resolvers []*resolver
	_ = parallel.Each(len(r.functions), func(w *worker, i int) error { // no step fails
		if w.resolver == nil {
			w.resolver, w.scanner = &resolver{reader: r}, &scanner{reader: r}
			w.tracer = r.NewTracer(w.scanner)
			mu.Lock()
			resolvers = append(resolvers, w.resolver)
			mu.Unlock()
		}
		f := r.functions[i]
		d, drafted := drafts[f]
		if !drafted {
			w.tracer.Trace(f)
			d, w.scanner.drafts = w.scanner.drafts[0], w.scanner.drafts[:0]
		}
		refs := make([]match.Ref, len(d.outside))
		for j, o := range d.outside {
			refs[j] = w.resolve(o)
		}
		b.Functions[i] = match.Function{Address: f.Entry, Symbol: r.SymbolName(f.Entry), Code: d.code, Instructions: d.instructions, Refs: refs}
		return nil
	})
	for _, resolver := range resolvers {
		b.Strings = append(b.Strings, resolver.texts...)
	}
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
