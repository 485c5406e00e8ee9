package render

import (
	_ "embed"
	"io"
	"path/filepath"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/internal/plumbing/htmlpage"
)

var (
	//go:embed diffpage/page.html
	diffHTML string
	//go:embed diffpage/page.css
	diffCSS string
	//go:embed diffpage/page.js
	diffJS string
)

// BinaryComparisonHTML writes a compare_binaries record as one page that needs no network. It names no folder.
func BinaryComparisonHTML(w io.Writer, r *evidence.Record, paths [2]string) error {
	return htmlpage.Page{Body: diffHTML, Style: diffCSS, Script: diffJS}.Write(w, struct {
		Names       [2]string   `json:"names"`
		ID          evidence.ID `json:"id"`
		Builds      canon.Value `json:"builds"`
		Comparison  canon.Value `json:"comparison"`
		Limitations []string    `json:"limitations"`
	}{[2]string{filepath.Base(paths[0]), filepath.Base(paths[1])}, r.ID, r.Parameters, r.Result, r.Limitations})
}
