package mcpserver

import (
	"encoding/json"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
)

// effect is the most that a tool can do to the session or to the user's files. Keeping an answer does not count.
type effect int

const (
	reads    effect = iota
	adds            // and loses nothing
	destroys        // replaces a file or a name, or discards edits or Evidence
)

func (t tool) describe() *mcp.Tool {
	input := schemaFor(reflect.TypeFor[ops.NoParams]()) // a closed object
	input.Properties, input.Examples = map[string]*jsonschema.Schema{}, []any{json.RawMessage(t.Example)}
	for _, param := range slices.Concat(t.Params, t.shaping) {
		switch param.Name { // nearly every tool would repeat their help
		case "view":
			param.Help = ""
		case "document":
			param.Help = "Normally left out"
		}
		input.Properties[param.Name] = schemaOf(param)
		if param.Required || param.Cursor { // no live provider has a cursor
			input.Required = append(input.Required, param.Name)
		}
	}
	words := strings.Split(t.Name, "_")
	for i, word := range words {
		words[i] = strings.ToUpper(word[:1]) + word[1:]
	}
	return &mcp.Tool{
		Name: t.Name, Title: strings.Join(words, " "), Description: t.Summary + ". " + t.Use,
		InputSchema: json.RawMessage(canon.MustMarshal(input)),
		Annotations: &mcp.ToolAnnotations{
			ReadOnlyHint:    t.effect == reads,
			DestructiveHint: new(t.effect == destroys),
			IdempotentHint:  true, // each tool sets a state, and none appends
			OpenWorldHint:   new(false),
		},
	}
}

// schemaOf adds the parameter's help and limits to the schema of its type.
func schemaOf(param ops.Param) *jsonschema.Schema {
	s := schemaFor(param.Type())
	s.Description, s.Default = param.Help, json.RawMessage(param.Default)
	for _, value := range param.Enum {
		s.Enum = append(s.Enum, value)
	}
	switch {
	case param.Kind == ops.Int:
		if s.Minimum = new(float64(param.Min)); param.Max < math.MaxInt32 {
			s.Maximum = new(float64(param.Max))
		}
	case param.Kind == ops.JSON && param.Required: // a record, or its id
		s.Type, s.AnyOf = "", []*jsonschema.Schema{{Type: "string"}, {Type: "object"}}
	}
	return s
}

func schemaFor(t reflect.Type) *jsonschema.Schema {
	s, err := jsonschema.ForType(t, &jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{reflect.TypeFor[canon.Value](): {Type: "object"}}})
	if err != nil {
		panic(err) // every kind of parameter has a schema
	}
	if i := slices.IndexFunc(s.Types, func(name string) bool { return name != "null" }); i >= 0 {
		s.Type, s.Types = s.Types[i], nil // null only means left out, and some clients refuse a list of types
	}
	return s
}
