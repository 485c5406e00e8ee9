package builtin

import (
	"context"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// Outline is what the provider reads from a file, for another provider to build on.
// Its addresses are those of the answers, and so Ghidra's.
type Outline struct {
	Base uint64
	// CodeRead is false if the code was not disassembled. The outline then holds what the tables state.
	CodeRead   bool
	Functions  []Function  // by entry
	Strings    []String    // by address, disjoint
	StringRefs []StringRef // by string, then source
	Imports    []Import    // the first is EXTERNAL:0x1
	Exports    []Export    // by address
	// IndirectRefs are by function, then source.
	IndirectRefs []IndirectRef
}

// Function is a function in the image.
type Function struct {
	Entry uint64
	// Name is as the file has it, so perhaps mangled, or "main". It is empty if the provider makes one up.
	Name string
	// Stub is set if the linker made the function, only to lead to another.
	Stub bool
	// Code holds its instructions, with its exception handlers and without padding or tables.
	// If the code was not read, it is the extent that the file states, if any.
	Code []Range
}

// Range is a run of addresses. End is exclusive.
type Range struct{ Start, End uint64 }

// String is text in the image.
type String struct {
	Address  uint64
	Length   int    // in bytes, with the terminator if there is one
	Encoding string // US-ASCII, UTF-8, UTF-16 or UTF-32; the last two are in the image's byte order
	// Terminated is false in languages that store strings end to end.
	Terminated bool
}

// StringRef is a reference from an instruction or a pointer to any character of a string.
type StringRef struct{ From, To uint64 }

// IndirectRef leads to a function by another way than a direct call or jump.
type IndirectRef struct {
	From, To uint64
	Import   string // if set, the target in place of To
	Source   string // what is at From: a "pointer" in data or in an operand, a "branch" through a slot or a register, or a "stub"
}

// Import is a symbol that another image provides.
type Import struct {
	Name    string // as the file has it
	Library string // empty if the file does not say
	Kind    string // as in a row of list_imports
}

// Export is a symbol that the image provides.
type Export struct {
	Name    string // as the file has it
	Address uint64 // 0 if it has none in the image; for a PE forwarder, that of the forwarder's text
	Kind    string // as in a row of list_imports
	Library string // where it is forwarded to, if anywhere
}

// ReadOutline reads a target, with one pass over its code.
func ReadOutline(ctx context.Context, t target.Target) (*Outline, error) {
	return guarded(ctx, t, func() (*Outline, error) {
		q := &question{analysis: &analysis{target: t}}
		if err := q.prepare(toTables); err != nil {
			return nil, err
		}
		return outline(q.program), nil
	})
}

func outline(p *program.Program) *Outline {
	o := &Outline{Base: p.Base, CodeRead: p.NoCode == ""}
	for _, f := range p.Functions() {
		if o.IndirectRefs = append(o.IndirectRefs, indirectRefs(p, f)...); f.Import != 0 {
			continue
		}
		function := Function{Entry: f.Entry, Name: p.SymbolName(f.Entry), Stub: p.IsStub(f)}
		for _, r := range p.Code(f) {
			function.Code = append(function.Code, Range(r))
		}
		o.Functions = append(o.Functions, function)
	}
	for _, s := range p.Strings() {
		o.Strings = append(o.Strings, newString(s))
		for _, ref := range p.RefsToText(s) {
			o.StringRefs = append(o.StringRefs, StringRef{ref.From, ref.To})
		}
	}
	for n, i := range p.Imports {
		o.Imports = append(o.Imports, Import{Name: i.Name, Library: i.From, Kind: importKind(p, int32(n+1))})
	}
	for _, e := range p.SortedExports() {
		o.Exports = append(o.Exports, Export{Name: e.Name, Address: e.Addr, Kind: exportKind(e), Library: e.Forward})
	}
	return o
}

func newString(s program.String) String {
	return String{Address: s.Addr, Length: s.Size(), Encoding: s.Encoding(), Terminated: s.Terminated}
}

// indirectRefs returns those that lead to a function, or the one that leaves a stub.
func indirectRefs(p *program.Program, f *program.Function) (refs []IndirectRef) {
	add := func(source string, from uint64, to program.Place) {
		ref := IndirectRef{From: from, To: to.Addr, Source: source}
		if to.Import != 0 {
			ref.Import = p.Imports[to.Import-1].Name
		}
		refs = append(refs, ref)
	}
	if p.IsStub(f) {
		if to := p.Behind(f.Place()); to != f.Place() {
			add("stub", f.Entry, to)
		}
		return refs
	}
	for _, ref := range p.RefsThrough(f.Place()) {
		to := program.Place{Import: ref.Import, Addr: ref.To}
		if _, ok := p.PointerAt(ref.From); ok || ref.Kind == program.Data {
			add("pointer", ref.From, to)
		} else if ref.Kind == program.ComputedCall || ref.Kind == program.ComputedJump {
			add("branch", ref.From, to)
		}
	}
	return refs
}
