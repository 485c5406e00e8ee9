package report

import (
	_ "embed"
	"io"

	"github.com/rea-conform/rea/internal/plumbing/htmlpage"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// WriteHTML writes the whole report as one page that needs no network.
func (r *Report) WriteHTML(w io.Writer) error {
	summaries := func(yield func(int, summary) bool) {
		for i, a := range r.accounts() {
			if s := a.summary(); len(s.Rows) > 0 && !yield(i, s) {
				return
			}
		}
	}
	return htmlpage.Page{Body: pageHTML, Style: pageCSS, Script: pageJS}.Write(w, struct {
		Title     string          `json:"title"`
		Headline  string          `json:"headline"`
		Notes     []string        `json:"notes"`
		Verdicts  []Verdict       `json:"verdicts"`
		Changes   []Change        `json:"changes"`
		Summaries stream[summary] `json:"summaries"`
		Report    document        `json:"report"`
	}{r.title(), r.headline(), r.shownNotes(), Verdicts, changes, summaries, r.document()})
}
