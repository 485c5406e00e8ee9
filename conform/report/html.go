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
	return htmlpage.Page{Body: pageHTML, Style: pageCSS, Script: pageJS}.Write(w, struct {
		Title    string    `json:"title"`
		Headline string    `json:"headline"`
		Verdicts []Verdict `json:"verdicts"`
		Report   document  `json:"report"`
	}{r.title(), r.headline(), Verdicts, r.document()})
}
