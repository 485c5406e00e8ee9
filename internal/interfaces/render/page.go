// Package render writes answers for people and for programs. Whatever comes
// from a binary or a user is escaped, so that it stays text.
package render

import (
	"bytes"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// Page writes text for reading. Write errors are left to the writer to keep.
type Page struct {
	out     io.Writer
	colour  bool
	started bool
}

// NewPage returns a page that writes to out, in colour if asked.
func NewPage(out io.Writer, colour bool) *Page { return &Page{out: out, colour: colour} }

// line is the only way onto the page, and escapes all that it is given.
func (p *Page) line(spans ...span) {
	var line strings.Builder
	for _, s := range spans {
		if p.colour && s.style != plain && s.text != "" {
			line.WriteString("\x1b[" + string(s.style) + "m" + display.Escape(s.text) + "\x1b[0m")
		} else {
			line.WriteString(display.Escape(s.text))
		}
	}
	_, _ = io.WriteString(p.out, strings.TrimRight(line.String(), " ")+"\n")
	p.started = true
}

// Say writes one line of plain text.
func (p *Page) Say(format string, args ...any) { p.line(textf(format, args...)) }

func (p *Page) gap() {
	if p.started {
		p.line()
	}
}

func (p *Page) heading(title string) {
	p.gap()
	p.line(span{bold, title})
}

// table writes rows in aligned columns, each after the indent.
func (p *Page) table(indent string, rows [][]span) {
	const widest = 48 // one long cell must not push every other row aside
	var widths []int
	width := func(s span) int { return utf8.RuneCountInString(display.Escape(s.text)) }
	for _, row := range rows {
		for i, cell := range row {
			if i == len(widths) {
				widths = append(widths, 0)
			}
			if w := width(cell); w <= widest {
				widths[i] = max(widths[i], w)
			}
		}
	}
	for _, row := range rows {
		spans := []span{text(indent)}
		for i, cell := range row {
			spans = append(spans, cell)
			if i < len(row)-1 && (widths[i] > 0 || cell.text != "") {
				spans = append(spans, text(strings.Repeat(" ", max(widths[i]-width(cell), 0)+2)))
			}
		}
		p.line(spans...)
	}
}

// rowsOf makes one row of each item.
func rowsOf[T any](items []T, row func(T) []span) [][]span {
	rows := make([][]span, len(items))
	for i, item := range items {
		rows[i] = row(item)
	}
	return rows
}

// list writes a table, or says that it is empty.
func (p *Page) list(rows [][]span) {
	if p.table("", rows); len(rows) == 0 {
		p.line(aside("none"))
	}
}

// section writes a table under a heading, unless it is empty.
func (p *Page) section(title string, rows [][]span) {
	if len(rows) > 0 {
		p.heading(fmt.Sprintf("%s (%d)", title, len(rows)))
		p.table("  ", rows)
	}
}

// facts writes labels and values, given in turn, leaving out the empty values.
func (p *Page) facts(pairs ...string) {
	var rows [][]span
	for i := 0; i < len(pairs); i += 2 {
		if pairs[i+1] != "" {
			rows = append(rows, []span{aside(pairs[i]), text(pairs[i+1])})
		}
	}
	p.table("", rows)
}

// Value writes any JSON value as an outline.
func (p *Page) Value(v canon.Value) {
	var out bytes.Buffer
	outline(&out, v.OrNull(), "", display.Escape)
	for line := range strings.Lines(out.String()) {
		p.line(text(strings.TrimSuffix(line, "\n")))
	}
}
