package program

import "strings"

// Parent returns the function that the compiler split f off, as it does with a .cold part, or nil.
// In a stripped file, that is the only function that refers to f, and it only jumps there.
func (p *Program) Parent(f *Function) *Function {
	known := f.parent.Load()
	if known == nil {
		known = new(p.findParent(f))
		f.parent.Store(known)
	}
	return *known
}

func (p *Program) findParent(f *Function) *Function {
	parent, atEntry := p.onlyJumper(f)
	if parent != nil && !atEntry {
		// A part jumps back into the middle of its parent, which may have no other reference.
		if other, _ := p.onlyJumper(parent); other == f && !p.isNamedCold(f) {
			return nil
		}
	}
	return parent
}

// isNamedCold reports whether a symbol says that f is a part that was split off.
func (p *Program) isNamedCold(f *Function) bool {
	return strings.Contains(p.SymbolName(f.Entry), ".cold")
}

// onlyJumper returns the function that jumps into f, if nothing else refers to f and it has no name of its own.
func (p *Program) onlyJumper(f *Function) (jumper *Function, atEntry bool) {
	if f.Import != 0 || p.IsStub(f) || len(p.symbolsAt(f.Entry)) > 0 && !p.isNamedCold(f) {
		return nil, false
	}
	for _, part := range f.parts {
		for _, ref := range p.index().between(nil, Ref{To: part.Start}, Ref{To: part.End}) {
			from := p.Around(ref.From)
			if from == f || ref.Kind == Data && ref.To != f.Entry { // a switch table points at its cases
				continue
			}
			if !ref.Kind.isJump() || jumper != nil && from != jumper {
				if p.isNamedCold(f) {
					continue
				}
				return nil, false
			}
			jumper, atEntry = from, atEntry || ref.To == f.Entry
		}
	}
	return jumper, atEntry
}
