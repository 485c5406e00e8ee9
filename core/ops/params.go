package ops

import (
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
)

// NoParams are the parameters of an operation that takes none.
type NoParams struct{}

// DocumentParams choose one of the provider's documents.
type DocumentParams struct {
	Document string `json:"document,omitzero" help:"Which program to ask about, if the provider holds several. No shipped provider does"`
}

// FunctionParams choose a function.
type FunctionParams struct {
	Procedure string `json:"procedure" place:"any" help:"Function name, or an address in the function"`
}

// ProcedureParams choose a function in a document.
type ProcedureParams struct {
	FunctionParams
	DocumentParams
}

// AddressParams choose an address in a document.
type AddressParams struct {
	Address string `json:"address" place:"address" help:"Address, such as 0x401000"`
	DocumentParams
}

// Kind is the type of a parameter.
type Kind int

// The kinds of parameter.
const (
	Text         Kind = iota // a string that is not empty
	OptionalText             // a string that may be empty
	Address                  // what result.ParseAddress reads
	Bool
	Int
	TextList
	NameMap // address to name
	JSON    // any value; its user checks it
)

// Param describes one parameter of an operation. In the table it comes from a field of the
// row's parameter type, whose Go type gives the Kind, and whose tags give the rest:
//
//   - json is the name. The parameter is required unless it is omitzero or has a default.
//   - help, default, enum (with commas), min, max and cursor fill the fields of those names.
//   - place is "address" for an address alone, "any" for a name too, and "resolved" for
//     a name that rea must look up for the provider.
type Param struct {
	Name     string
	Kind     Kind
	Help     string
	Required bool
	Place    Place
	// Cursor marks an address that a provider with a cursor may do without.
	Cursor   bool
	Default  string // JSON, filled in before hashing
	Enum     []string
	Min, Max int64
}

// goTypes are the types of the fields that hold each kind. Of the two kinds of string, Text is the usual one.
var goTypes = [...]reflect.Type{
	Text: reflect.TypeFor[string](), OptionalText: reflect.TypeFor[*string](), Address: reflect.TypeFor[string](),
	Bool: reflect.TypeFor[bool](), Int: reflect.TypeFor[int](),
	TextList: reflect.TypeFor[[]string](), NameMap: reflect.TypeFor[map[string]string](), JSON: reflect.TypeFor[canon.Value](),
}

// Type returns the Go type of the parameter's values.
func (p Param) Type() reflect.Type { return goTypes[p.Kind] }

func paramsOf(t reflect.Type) (params []Param) {
	for _, field := range reflect.VisibleFields(t) {
		if !field.Anonymous {
			params = append(params, paramOf(field))
		}
	}
	return params
}

// paramOf panics at a field that it cannot read, which any test of the table then shows.
func paramOf(field reflect.StructField) Param {
	tag := field.Tag.Get
	name, optional := strings.CutSuffix(tag("json"), ",omitzero")
	p := Param{
		Name: name, Kind: Kind(slices.Index(goTypes[:], field.Type)), Help: tag("help"),
		Required: !optional && tag("default") == "", Cursor: tag("cursor") == "true", Default: tag("default"),
	}
	if p.Default != "" && p.Kind == Text {
		p.Default = canon.Quote(p.Default).String()
	}
	if values := tag("enum"); values != "" {
		p.Enum = strings.Split(values, ",")
	}
	valid := p.Kind >= 0
	if p.Kind == Int {
		var minErr, maxErr error
		p.Min, minErr = strconv.ParseInt(tag("min"), 10, 64)
		p.Max, maxErr = strconv.ParseInt(tag("max"), 10, 64)
		valid = minErr == nil && maxErr == nil
	}
	switch tag("place") {
	case "":
	case "address":
		p.Kind, p.Place = Address, AddressOnly
	case "resolved":
		p.Place = AddressOnly
	case "any":
		p.Place = ProviderResolves
	default:
		valid = false
	}
	if !valid {
		panic("ops: the parameter " + field.Name + " has a type or a tag that the table does not take")
	}
	return p
}

// Positional reports whether the CLI takes the parameter as an argument after the path.
func (p Param) Positional() bool { return p.Required || p.Cursor || p.Kind == TextList }

// Flag returns the name of the parameter's CLI flag.
func (p Param) Flag() string { return strings.ReplaceAll(p.Name, "_", "-") }

// Words spells a value of the parameter as arguments of a command. An absent value has none.
func (p Param) Words(value canon.Value) (words []string) {
	switch {
	case value == nil:
	case p.Kind == TextList:
		for _, element := range value.Elements() {
			words = append(words, element.Text())
		}
	case p.Kind == NameMap:
		for address, name := range value.Members() {
			words = append(words, address+"="+name.Text())
		}
	case value.IsString():
		words = []string{value.Text()}
	default:
		words = []string{value.String()}
	}
	return words
}
