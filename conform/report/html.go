package report

import (
	"bufio"
	"crypto/sha256"
	_ "embed"
	"encoding/base64"
	"fmt"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

var (
	//go:embed page/page.html
	pageHTML string
	//go:embed page/page.css
	pageCSS string
	//go:embed page/page.js
	pageJS string
)

// WriteHTML writes one page that needs no network. The report is in it as JSON,
// which the page's script only ever inserts as text, and its content security
// policy allows nothing but that script and the style sheet.
func (r *Report) WriteHTML(w io.Writer) error {
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s", policyHash(pageJS), policyHash(pageCSS))
	page := strings.NewReplacer("{{policy}}", policy, "{{style}}", pageCSS, "{{script}}", pageJS).Replace(pageHTML)
	before, after, _ := strings.Cut(page, "{{report}}")
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(before)
	err := json.MarshalWrite(out, struct {
		Title    string    `json:"title"`
		Headline string    `json:"headline"`
		Verdicts []Verdict `json:"verdicts"`
		Report   document  `json:"report"`
	}{r.title(), r.headline(), Verdicts, r.document()},
		jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err != nil {
		return err
	}
	_, _ = out.WriteString(after)
	return out.Flush()
}

// policyHash hashes source as a browser will see it, which is without carriage returns.
func policyHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
