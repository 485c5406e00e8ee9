// Package truth holds a provider to facts that do not come from the product:
// those of generated programs, which are known by construction.
//
// The rule is that each true fact is in the answer, or the answer says that it
// is partial and where, and that nothing reported is false.
package truth

import (
	"slices"

	"github.com/rea-conform/rea/core/result"
)

// Facts are what is true of one binary. Addresses are the linker's.
type Facts struct {
	Name      string     `json:"name"`
	Commands  []string   `json:"commands"` // that built it
	Image     Extent     `json:"image"`    // from its base to its last symbol
	Functions []Function `json:"functions"`
	// Runtime holds the functions of the compiler's own that Function.MayCall names.
	Runtime []Symbol `json:"runtime,omitempty"`
	Texts   []Text   `json:"texts"`
	Imports []Symbol `json:"imports"`
	Exports []Symbol `json:"exports"`
}

// Function is a function of the source.
type Function struct {
	Name string `json:"name"`
	Extent
	Cold  []Extent `json:"cold,omitempty"` // parts that the compiler moved away
	Calls []Call   `json:"calls,omitempty"`
	// MayCall names what a compiler may add calls to, such as _Unwind_Resume.
	MayCall []string `json:"may_call,omitempty"`
	Takes   []string `json:"takes,omitempty"` // the functions whose address it stores
	Entry   bool     `json:"entry,omitzero"`  // code from outside the source calls it
}

// Call leads to a function or an import.
type Call struct {
	To  string `json:"to"`
	Way Way    `json:"way"`
}

// Text is a string of the source.
type Text struct {
	Value    string `json:"value"`
	Encoding string `json:"encoding"`
	// Whole is the longer text that this one is the end of, if any. The two may share their bytes.
	Whole string `json:"whole,omitzero"`
	Uses  []Use  `json:"uses"`
}

// Use is a function's use of a text.
type Use struct {
	By  string `json:"by"`
	Way Way    `json:"way"`
}

// Way says how the source makes a call or uses a text.
type Way string

// The ways to call. All but the last are direct.
const (
	Plain       Way = "plain"
	TailCall    Way = "tail call"
	OnlyJump    Way = "only a jump"
	InLoop      Way = "loop"
	InSwitch    Way = "switch"
	OnColdPath  Way = "cold path"
	InHandler   Way = "handler"
	NeverReturn Way = "no return"
	ByPointer   Way = "pointer"
)

// The further ways to use a text.
const (
	ByOffset Way = "offset" // as in "text" + 2
	ByTable  Way = "table"
)

// Symbol is an import, an export or a function of the runtime, under the name that the file has.
type Symbol struct {
	Name    string  `json:"name"`
	Address Address `json:"address,omitzero"`
	Kind    string  `json:"kind,omitzero"`    // as in result.LinkageRow; empty if the source does not say
	Library string  `json:"library,omitzero"` // empty if the file does not say
	// Optional marks an export of the linker's own, which a list may leave out.
	Optional bool `json:"optional,omitzero"`
}

// Extent is a run of addresses. End is exclusive.
type Extent struct {
	Start Address `json:"start"`
	End   Address `json:"end"`
}

func (e Extent) holds(a Address) bool { return e.Start <= a && a < e.End }

func (f *Function) coldAt(a Address) bool {
	return slices.ContainsFunc(f.Cold, func(part Extent) bool { return part.holds(a) })
}

func (f *Function) owns(a Address) bool { return f.holds(a) || f.coldAt(a) }

// Address is written in hexadecimal.
type Address uint64

// MarshalText implements encoding.TextMarshaler.
func (a Address) MarshalText() ([]byte, error) { return []byte(result.FormatAddress(uint64(a))), nil }

// UnmarshalText implements encoding.TextUnmarshaler.
func (a *Address) UnmarshalText(text []byte) error {
	parsed, err := result.ParseAddress(string(text))
	*a = Address(parsed.Offset)
	return err
}
