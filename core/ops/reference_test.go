package ops

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/sebdah/goldie/v2"

	"github.com/rea-conform/rea/internal/testenv"
)

const referenceHead = `# Operations

<!-- Generated from the table in core/ops by: go test ./core/ops -update -->

Each [operation](concepts.md#asking) is an MCP tool of the same name, and a command. The command takes the target's path, and then
the required parameters. Every other parameter is a flag, with hyphens in place of underscores:

    rea search-strings ./app usage --case-sensitive

[Commands](commands.md#names-and-addresses) says how to write a function or an address. The Go types of the results are in
` + "`core/result` and `core/workflow`" + `.

Most operations also take ` + "`document`" + `, which the tables leave out. It chooses a program in a provider that holds several, and no
shipped provider does.
`

func TestReferenceIsCurrent(t *testing.T) {
	var page strings.Builder
	page.WriteString(referenceHead)
	for _, op := range All() {
		fmt.Fprintf(&page, "\n## %s\n\n%s. %s\n\nCommand: `rea %s`.", op.Name, op.Summary, op.Use, strings.Join(op.CommandNames(), "`, `rea "))
		if op.Internal {
			page.WriteString(" It has no MCP tool.")
		}
		if op.Composed() {
			fmt.Fprintf(&page, " rea composes its answer from `%s`.", strings.Join(op.Parts, "`, `"))
		}
		params := slices.DeleteFunc(slices.Clone(op.Params), func(p Param) bool { return p.Name == "document" })
		if page.WriteString("\n"); len(params) > 0 {
			page.WriteString("\n| Parameter | Takes | Default | Meaning |\n|---|---|---|---|\n")
		}
		for _, p := range params {
			absent := ""
			if p.Required || p.Cursor {
				absent = "required"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s | %s |\n", p.Name, p.Takes(), cmp.Or(strings.Trim(p.Default, `"`), absent), strings.ReplaceAll(p.Help, "<", `\<`))
		}
	}
	goldie.New(t, goldie.WithFixtureDir(testenv.Root(t, "docs")), goldie.WithNameSuffix(".md")).Assert(t, "operations", []byte(page.String()))
}
