package ops

import (
	"cmp"
	"fmt"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/rea-conform/rea/internal/testenv"
)

const referenceHead = `# Operations

<!-- Generated from the table in core/ops by: go test ./core/ops -update -->

Each operation is an MCP tool of the same name, and a command that takes the binary's path first. A required parameter
follows the path; any other is a flag, with hyphens for underscores. Defaults are filled in before a question is hashed.
The Go types of the results are in ` + "`core/result` and `core/workflow`" + `.

A function is given by a name or an address. ` + "`0x…` and `space:0x…`" + ` are always addresses; anything else is first a
case-sensitive name, short or qualified, and only then bare hex. An address selects the function that starts there, else the
one that holds it.
`

func TestReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceHead)
	for _, op := range All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s. %s\n\nCommand: `rea %s`.", op.Name, op.Summary, op.Use, strings.Join(op.CommandNames(), "`, `rea "))
		if op.Internal {
			page.WriteString(" No MCP tool.")
		}
		if op.Composed() {
			fmt.Fprintf(&page, " Composed from `%s`.", strings.Join(op.Parts, "`, `"))
		}
		if page.WriteString("\n"); len(op.Params) > 0 {
			page.WriteString("\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n")
		}
		for _, p := range op.Params {
			absent := ""
			if p.Required || p.Cursor {
				absent = "required"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", p.Name, p.Takes(), cmp.Or(strings.Trim(p.Default, `"`), absent), strings.ReplaceAll(p.Help, "<", `\<`))
		}
	}
	goldie.New(t, goldie.WithFixtureDir(testenv.Root(t, "docs")), goldie.WithNameSuffix(".md")).Assert(t, "operations", []byte(page.String()))
}
