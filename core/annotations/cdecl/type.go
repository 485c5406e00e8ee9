package cdecl

import "fmt"

// Form says what kind of type a Type is.
type Form string

// The forms.
const (
	Primitive Form = "primitive" // Name is one spelling for each, such as "unsigned long"
	Named     Form = "named"     // a typedef, or one of the engine's types
	Struct    Form = "struct"
	Union     Form = "union"
	Enum      Form = "enum"
	Pointer   Form = "pointer"
	Array     Form = "array"
	Function  Form = "function"
)

// Type is a C type, without its qualifiers.
type Type struct {
	Form Form   `json:"form"`
	Name string `json:"name,omitzero"`
	// Of is what a pointer points to, an array holds, a function returns, or an enum is stored as.
	Of    *Type       `json:"of,omitzero"`
	Count *Expression `json:"count,omitzero"`
	// Members are fields, constants or parameters. A struct, union or enum that is only named here has no Body.
	Members []Member `json:"members,omitzero"`
	Body    bool     `json:"body,omitzero"`
	Packed  bool     `json:"packed,omitzero"`

	Variadic   bool   `json:"variadic,omitzero"`
	NoReturn   bool   `json:"no_return,omitzero"`
	Convention string `json:"convention,omitzero"`
}

// Member is a field, an enum's constant, a parameter or a typedef.
type Member struct {
	Name  string      `json:"name,omitzero"`
	Type  *Type       `json:"type,omitzero"`
	Value *Expression `json:"value,omitzero"` // of a constant, or the width of a bit field
}

// Expression is a constant expression: a number, an enum's constant, the size of a type, or an operator with its operands.
type Expression struct {
	Number   string       `json:"number,omitzero"` // decimal, since JSON's numbers have too few bits
	Constant string       `json:"constant,omitzero"`
	SizeOf   *Type        `json:"size_of,omitzero"`
	Operator string       `json:"operator,omitzero"`
	Operands []Expression `json:"operands,omitzero"`
}

// Declaration is one declaration of a struct, a union, an enum or typedefs.
type Declaration struct {
	Text string `json:"-"` // as it was written
	Line int    `json:"-"`
	// Tags holds each struct, union and enum that it defines, the outermost first. Elsewhere in the declaration one that has a name has no Body.
	Tags     []*Type  `json:"tags,omitzero"`
	Typedefs []Member `json:"typedefs,omitzero"`
}

// Names returns all that it declares: typedefs, then tags with their keyword, then constants.
func (d Declaration) Names() (names []string) {
	var constants []string
	for _, typedef := range d.Typedefs {
		names = append(names, typedef.Name)
	}
	for _, tag := range d.Tags {
		if tag.Name != "" {
			names = append(names, string(tag.Form)+" "+tag.Name)
		}
		for _, member := range tag.Members {
			if tag.Form == Enum {
				constants = append(constants, member.Name)
			}
		}
	}
	return append(names, constants...)
}

// Forward reports whether it only announces a tag, as "struct node;" does.
func (d Declaration) Forward() bool { return len(d.Typedefs) == 0 && !d.Tags[0].Body }

// LineError is a fault in one line of a text.
type LineError struct {
	Line int
	Err  error
}

func (e *LineError) Error() string { return fmt.Sprintf("line %d: %v", e.Line, e.Err) }

func (e *LineError) Unwrap() error { return e.Err }
