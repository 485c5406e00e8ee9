package annotations

import (
	"cmp"

	"github.com/rea-conform/rea/core/annotations/cdecl"
)

// Declaration is one C declaration of a struct, a union, an enum or a typedef.
type Declaration struct {
	Name string // "struct node", or the first name of a typedef
	Text string // as it was written
	Origin

	parsed cdecl.Declaration
	names  []string // all that it declares
}

func newDeclaration(d cdecl.Declaration) Declaration {
	names := d.Names()
	return Declaration{Name: names[0], Text: d.Text, Origin: Origin{Line: d.Line}, parsed: d, names: names}
}

// ParseDeclarations splits C text, such as a header file, into its declarations.
func ParseDeclarations(text string) (declarations []Declaration, err error) {
	parsed, err := cdecl.ParseHeader(text)
	for _, d := range parsed {
		declarations = append(declarations, newDeclaration(d))
	}
	return declarations, err
}

// TypeNames returns the name of each type that it declares, without struct, union or enum.
func (d Declaration) TypeNames() (names []string) {
	for _, typedef := range d.parsed.Typedefs {
		names = append(names, typedef.Name)
	}
	for _, tag := range d.parsed.Tags {
		names = append(names, cmp.Or(tag.Name, d.Name))
	}
	return names
}

func byName(a, b Declaration) int { return cmp.Compare(a.Name, b.Name) }
