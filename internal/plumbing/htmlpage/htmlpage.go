// Package htmlpage writes one HTML page that needs no network. It supplies what
// every such page has: the colours, the layout, paged lists and side-by-side code.
package htmlpage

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
	//go:embed shell.html
	shellHTML string
	//go:embed shell.css
	shellCSS string
	//go:embed shell.js
	shellJS string
)

// Page is the fixed source of one kind of page. Style and Script follow shell.css and shell.js.
type Page struct{ Body, Style, Script string }

// Write writes the page. Its script finds data in the constant "data", and must
// only ever insert it as text. The content security policy allows nothing but
// that script and the style sheet.
func (p Page) Write(w io.Writer, data any) error {
	style, script := shellCSS+p.Style, shellJS+p.Script
	policy := fmt.Sprintf("default-src 'none'; script-src %s; style-src %s", PolicyHash(script), PolicyHash(style))
	page := strings.NewReplacer("{{policy}}", policy, "{{style}}", style, "{{body}}", p.Body, "{{script}}", script).Replace(shellHTML)
	before, after, _ := strings.Cut(page, "{{data}}")
	out := bufio.NewWriter(w)
	_, _ = out.WriteString(before)
	if err := json.MarshalWrite(out, data, jsontext.EscapeForHTML(true), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		return err
	}
	_, _ = out.WriteString(after)
	return out.Flush()
}

// PolicyHash hashes source as a browser will see it, which is without carriage returns.
func PolicyHash(source string) string {
	sum := sha256.Sum256([]byte(strings.ReplaceAll(source, "\r\n", "\n")))
	return "'sha256-" + base64.StdEncoding.EncodeToString(sum[:]) + "'"
}
