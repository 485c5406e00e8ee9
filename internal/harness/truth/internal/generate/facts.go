package generate

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf16"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/truth"
)

// facts joins what the source says to the addresses that the linker chose.
func (p *program) facts(twin *image) (truth.Facts, error) {
	facts := truth.Facts{Name: p.name(), Image: truth.Extent{Start: twin.base}, Imports: twin.imports, Exports: twin.exports}
	called := map[string]bool{}
	for _, f := range p.functions {
		located, err := p.locate(f.Function, twin)
		if err != nil {
			return facts, err
		}
		for _, call := range located.Calls {
			called[call.To] = true
		}
		facts.Functions = append(facts.Functions, located)
	}
	for i, imported := range facts.Imports {
		if called[imported.Name] {
			facts.Imports[i].Kind = result.FunctionSymbol
		}
	}
	kinds := p.publicKinds()
	for _, s := range twin.symbols {
		facts.Image.End = max(facts.Image.End, s.End)
		if s.name == p.spell("__clang_call_terminate") || s.name == "__main" {
			facts.Runtime = append(facts.Runtime, truth.Symbol{Name: s.name, Address: s.Start})
		}
		if p.format == pe && p.library && kinds[s.name] != "" {
			facts.Exports = append(facts.Exports, truth.Symbol{Name: s.name, Address: s.Start})
		}
	}
	for i, exported := range facts.Exports {
		facts.Exports[i].Kind, facts.Exports[i].Optional = kinds[exported.Name], kinds[exported.Name] == ""
	}
	for _, t := range p.texts {
		text := *t
		for i, use := range text.Uses {
			text.Uses[i].By = p.spell(use.By)
		}
		if !bytes.Contains(twin.constants, encode(text)) {
			return facts, fmt.Errorf("the binary lacks the text %q", text.Value)
		}
		facts.Texts = append(facts.Texts, text)
	}
	return facts, nil
}

// spell gives a C name as the format has it.
func (p *program) spell(name string) string {
	if p.format == macho {
		return "_" + name
	}
	return name
}

func (p *program) publicKinds() map[string]string {
	kinds := map[string]string{}
	for _, f := range p.functions {
		if f.public {
			kinds[p.spell(f.Name)] = result.FunctionSymbol
		}
	}
	for _, name := range p.tables {
		kinds[p.spell(name)] = result.DataSymbol
	}
	return kinds
}

// symbolParts splits a symbol, mangled or not, into a function's name and the compiler's suffix.
var symbolParts = regexp.MustCompile(`^_?(?:_ZL\d+)?(main|[a-z]+_\d\d)i?(\..*)?$`)

func (p *program) locate(f truth.Function, twin *image) (truth.Function, error) {
	for _, s := range twin.symbols {
		switch parts := symbolParts.FindStringSubmatch(s.name); {
		case parts == nil || parts[1] != f.Name || parts[2] == ".localalias":
		case parts[2] == "":
			f.Extent = s.Extent
		case strings.HasPrefix(parts[2], ".cold"):
			f.Cold = append(f.Cold, s.Extent)
		default:
			return f, fmt.Errorf("the compiler made %s, so the source no longer tells the facts", s.name)
		}
	}
	if f.Start == f.End {
		return f, fmt.Errorf("the binary lacks the function %s", f.Name)
	}
	f.Name = p.spell(f.Name)
	for i, call := range f.Calls {
		f.Calls[i].To = p.spell(call.To)
	}
	for _, names := range [][]string{f.MayCall, f.Takes} {
		for i, name := range names {
			names[i] = p.spell(name)
		}
	}
	return f, nil
}

// encode returns a text's bytes, with its terminator.
func encode(t truth.Text) []byte {
	terminated := t.Value + "\x00"
	var units any = []byte(terminated)
	switch t.Encoding {
	case wide16:
		units = utf16.Encode([]rune(terminated))
	case wide32:
		units = []rune(terminated)
	}
	encoded, _ := binary.Append(nil, binary.LittleEndian, units) // it fails only for other types
	return encoded
}
