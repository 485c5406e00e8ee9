package render

import (
	"bytes"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// JSON returns a value as indented JSON, with a final newline.
func JSON(v canon.Value) []byte { return append(display.EscapeJSON(v.Indent()), '\n') }

// JSONLine returns a value as one line of JSON.
func JSONLine(v canon.Value) []byte { return append(slices.Clip(display.EscapeJSON(v.OrNull())), '\n') }

// YAML returns a value as block YAML. Every string is quoted, so that no reader
// takes an address for a number, or text from a binary for markup.
func YAML(v canon.Value) []byte {
	var out bytes.Buffer
	outline(&out, v.OrNull(), "", strconv.Quote) // YAML's double-quoted escapes include all of Go's
	return out.Bytes()
}

// outline writes a value from the current column. Further lines start with indent.
func outline(out *bytes.Buffer, v canon.Value, indent string, quote func(string) string) {
	switch {
	case v.IsString():
		out.WriteString(quote(v.Text()) + "\n")
	case !nested(v):
		out.WriteString(v.String() + "\n")
	case v.IsArray():
		lead := ""
		for _, element := range v.Elements() {
			out.WriteString(lead + "- ")
			outline(out, element, indent+"  ", quote)
			lead = indent
		}
	default:
		lead := ""
		for name, member := range v.Members() {
			// A short word may be one that YAML reads as a boolean or as null.
			if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz_") != "" || slices.Contains(yamlWords, name) {
				name = quote(name)
			}
			if out.WriteString(lead + name + ":"); nested(member) {
				out.WriteString("\n" + indent + " ")
			}
			out.WriteString(" ")
			outline(out, member, indent+"  ", quote)
			lead = indent
		}
	}
}

var yamlWords = []string{"", "y", "n", "yes", "no", "on", "off", "true", "false", "null"}

func nested(v canon.Value) bool { return (v.IsObject() || v.IsArray()) && len(v) > len("[]") }
