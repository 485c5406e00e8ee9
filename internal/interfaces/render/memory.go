package render

import (
	"encoding/hex"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/result"
)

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
