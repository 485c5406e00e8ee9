package mcpserver

import (
	"encoding/json"
	"math"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
)

// schema is the part of JSON Schema 2020-12 that parameters need.
type schema struct {
	Type        string            `json:"type,omitzero"`
	AnyOf       []schema          `json:"anyOf,omitzero"`
	Description string            `json:"description,omitzero"`
	Enum        []string          `json:"enum,omitzero"`
	Default     canon.Value       `json:"default,omitempty"`
	Minimum     *int64            `json:"minimum,omitzero"`
	Maximum     *int64            `json:"maximum,omitzero"`
	Items       *schema           `json:"items,omitzero"`
	Properties  map[string]schema `json:"properties,omitzero"`
	Required    []string          `json:"required,omitzero"`
	Additional  canon.Value       `json:"additionalProperties,omitzero"`
	Examples    []canon.Value     `json:"examples,omitzero"`
}

// effect is the most that a tool can do to the session or to the user's files. Keeping an answer does not count.
type effect int

const (
	reads    effect = iota
	adds            // and loses nothing
	destroys        // replaces a file or a name, or discards edits or Evidence
)

func (t tool) describe() *mcp.Tool {
	input := schema{Type: "object", Properties: map[string]schema{}, Additional: canon.Value("false"), Examples: []canon.Value{canon.Value(t.Example)}}
	for _, param := range slices.Concat(t.Params, t.shaping) {
		if param.Name == "view" {
			param.Help = "" // its two values say as much, and nearly every tool would repeat it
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

func schemaOf(param ops.Param) schema {
	s := schema{Type: "string", Description: param.Help, Enum: param.Enum, Default: canon.Value(param.Default)}
	switch param.Kind {
	case ops.Bool:
		s.Type = "boolean"
	case ops.Int:
		if s.Type, s.Minimum = "integer", &param.Min; param.Max < math.MaxInt32 {
			s.Maximum = &param.Max
		}
	case ops.TextList:
		s.Type, s.Items = "array", &schema{Type: "string"}
	case ops.NameMap:
		s.Type, s.Additional = "object", canon.Value(`{"type":"string"}`)
	case ops.JSON:
		s.Type = "object"
		if param.Required { // a record, or its id
			s.Type, s.AnyOf = "", []schema{{Type: "string"}, {Type: "object"}}
		}
	}
	return s
}
