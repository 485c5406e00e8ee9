package render

import (
	"cmp"
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

func (a answer) overview(o workflow.Overview) {
	if s := a.record.Subject; s != nil {
		a.line(span{bold, s.Name}, aside("  "+words(s.Format, show(s.Architecture))))
		a.facts("sha256", s.Digest.SHA256, "image base", o.ImageBase, "functions", strconv.Itoa(o.ProcedureCount), "strings", strconv.Itoa(o.StringCount))
	}
	a.section("Segments", rowsOf(o.Segments, func(s workflow.OverviewSegment) []span {
		return []span{address(s.Start), address(s.End), textf("%9d", s.Length), text(s.Name)}
	}))
}

func (a answer) inventory(s result.InventorySummary) {
	a.facts("document", s.Document, "functions", strconv.Itoa(s.ProcedureCount), "strings", strconv.Itoa(s.StringCount))
	a.section("Segments", rowsOf(s.Segments, segmentRow))
}

func (a answer) segments(segments []result.Segment) { a.list(rowsOf(segments, segmentRow)) }

func segmentRow(s result.Segment) []span {
	permissions := cmp.Or(when(s.Readable, "r"), "-") + cmp.Or(when(s.Writable, "w"), "-") + cmp.Or(when(s.Executable, "x"), "-")
	return []span{address(s.Start), address(s.End), text(permissions), text(s.Name), aside(words(when(!s.Initialized, "uninitialised"), when(s.Overlay, "overlay")))}
}

func (a answer) procedures(rows []result.ProcedureRow) {
	a.list(rowsOf(rows, func(r result.ProcedureRow) []span {
		return []span{address(r.Address), text(r.Value), aside(kindOf(r.Procedure.External, r.Procedure.ThunkTarget))}
	}))
}

func kindOf(external bool, thunkTarget *string) string {
	return words(when(external, "import"), when(thunkTarget != nil, "thunk to "+show(thunkTarget)))
}

func (a answer) strings(rows []result.Row) {
	a.list(rowsOf(rows, func(r result.Row) []span { return []span{address(r.Address), literal(r.Value)} }))
}

func literal(value string) span { return span{green, strconv.Quote(value)} }

func (a answer) names(rows []result.NameRow) {
	a.list(rowsOf(rows, func(r result.NameRow) []span { return []span{address(r.Address), aside(r.Symbol.Type), text(r.Value)} }))
}

func (a answer) documents(names []string) {
	a.list(rowsOf(names, func(name string) []span { return []span{text(name)} }))
}

func (a answer) renamed(applied bool) {
	given := a.record.Parameters
	a.table("", [][]span{{verdict(applied), address(given.Get("address").Text()), text(given.Get("name").Text())}})
}

func (a answer) renamedSeveral(applied map[string]bool) {
	var rows [][]span
	for at, name := range a.record.Parameters.Get("names").Members() {
		rows = append(rows, []span{verdict(applied[at]), address(at), text(name.Text())})
	}
	a.list(rows)
}

func (a answer) bytes(b result.Bytes) {
	const perRow = 16
	content, _ := hex.DecodeString(b.BytesHex)
	at, _ := result.ParseAddress(b.Address)
	for row := range slices.Chunk(content, perRow) {
		shown := slices.Clone(row)
		for i, c := range shown {
			if c < ' ' || c > '~' {
				shown[i] = '.'
			}
		}
		a.line(address(at.String()), textf("  %-*s  ", 3*perRow-1, fmt.Sprintf("% x", row)), aside(string(shown)))
		at.Offset += perRow
	}
	if !b.Complete {
		a.line(span{yellow, fmt.Sprintf("Only %d of %d bytes: the next one is unmapped or has no content.", b.ReturnedBytes, b.RequestedBytes)})
	}
}

func (a answer) byteMatches(search result.ByteSearch) {
	a.list(rowsOf(search.Matches, func(m result.ByteMatch) []span {
		row := []span{address(m.Address), text(m.Segment), aside(""), text("")}
		if m.FileOffset != nil {
			row[2] = aside(fmt.Sprintf("file offset %#x", *m.FileOffset))
		}
		if m.Procedure != nil {
			row[3] = text(m.Procedure.Name)
		}
		return row
	}))
	if search.NextCursor != nil {
		a.line(aside("There are more; go on with --cursor " + *search.NextCursor))
	}
}

func (a answer) fileOffset(o result.FileOffset) {
	a.line(address(o.Address), textf(" is at file offset %#x (%[1]d)", o.FileOffset))
}

func (a answer) loadImage(image result.LoadImage) {
	o := image.Observations
	a.facts("format", o.ExecutableFormat, "language", o.LanguageID, "compiler", o.CompilerSpecID, "image base", o.ImageBase,
		"entry points", strings.Join(o.EntryPoints, " "), "relocations", strconv.Itoa(len(o.Relocations)), "verification", words(image.Status, when(image.Reason != "", "("+image.Reason+")")))
	a.section("Mappings", rowsOf(o.Mappings, func(m result.Mapping) []span {
		source := "not from the file"
		if m.FileOffset != nil {
			source = fmt.Sprintf("file offset %#x", *m.FileOffset)
		}
		return []span{address(m.Start), address(m.End), text(m.Block), aside(source)}
	}))
	a.section("Checks", rowsOf(image.Checks, func(c result.LoadCheck) []span {
		return []span{verdict(c.Matched), text(c.Name), aside(when(!c.Matched, "expected "+c.Expected+", observed "+c.Observed))}
	}))
}

func verdict(ok bool) span {
	if ok {
		return span{green, "ok"}
	}
	return span{red, "FAIL"}
}

func (a answer) dataType(t result.DataType) {
	if t.Reason != nil && t.ID == nil {
		a.line(text(*t.Reason))
		return
	}
	a.line(span{bold, show(t.ID)}, aside("  "+t.Kind))
	a.facts("address", show(t.Address), "size", show(t.SizeBytes), "alignment", show(t.AlignmentBytes), "refers to", show(t.ReferencedType), "elements", show(t.ArrayCount))
	a.section("Fields", rowsOf(t.Fields, func(f result.Field) []span {
		return []span{address(fmt.Sprintf("+%#x", f.OffsetBytes)), textf("%d", f.SizeBytes), {blue, f.TypeID}, text(show(f.Name) + when(f.BitSize != nil, " : "+show(f.BitSize)))}
	}))
	a.section("Members", rowsOf(t.Members, func(m result.EnumMember) []span { return []span{text(m.Name), {yellow, m.Value}} }))
	if t.Truncated {
		a.line(aside(fmt.Sprintf("The list is cut short; there are %d in all.", t.TotalFields)))
	}
}
