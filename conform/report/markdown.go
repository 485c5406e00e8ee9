package report

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

// maxMarkdownBytes leaves room within the 65,536 characters of a GitHub comment.
const maxMarkdownBytes = 60_000

// WriteMarkdown writes a summary that fits a pull request comment. Text from
// elsewhere is always in a code span or block, where it cannot link or mention.
func (r *Report) WriteMarkdown(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "## %s\n\n**%s**\n\n", codeSpan(shorten(r.title(), maxValueBytes)), r.headline())
	var sections []string
	o := r.overview()
	for _, s := range o.summaries {
		section := fmt.Sprintf("### %s: %s\n\n", codeSpan(shorten(s.Binary, maxValueBytes)), s.Title)
		for _, row := range s.Rows { // not a table, where a bar would end a code span
			section += fmt.Sprintf("- **%s: %d** %s\n", row.Label, row.Count, codeSpan(row.Text))
		}
		sections = append(sections, section+"\n")
	}
	if o.rest != "" {
		sections = append(sections, o.rest+"\n\n")
	}
	if notes := r.shownNotes(); len(notes) > 0 {
		sections = append(sections, codeBlock("text", notes)+"\n")
	}
	profiles, quiet := r.shownProfiles()
	if quiet != "" {
		sections = append(sections, quiet+"\n\n")
	}
	for _, p := range profiles {
		section := fmt.Sprintf("### Profile %s\n\nFor %s. %s\n\n", codeSpan(p.digests()), codeSpan(someOf(p.Groups)), p.consequence())
		for _, change := range p.Moved {
			section += fmt.Sprintf("- %s: %s → %s\n", codeSpan(change.Field), codeSpan(brief(change.Old)), codeSpan(brief(change.New)))
		}
		sections = append(sections, strings.TrimRight(section, "\n")+"\n\n")
	}
	details, rest := o.markdownExamples()
	if r.Binaries == nil {
		details, rest = r.markdownFindings()
	}
	sections = append(sections, details...)
	for _, section := range sections {
		if out.Len()+len(section) > maxMarkdownBytes {
			rest = "More is in the JSON and HTML reports."
			continue
		}
		out.WriteString(section)
	}
	out.WriteString(rest)
	_, err := w.Write(append(bytes.TrimRight(out.Bytes(), "\n"), '\n'))
	return err
}

func (o overview) markdownExamples() (sections []string, rest string) {
	const unfolded = 3
	for i, e := range o.examples {
		block := codeBlock("diff", cut(e.lines, 2*maxExampleLines))
		if i >= unfolded {
			block = "<details><summary>Difference</summary>\n\n" + block + "\n</details>\n"
		}
		sections = append(sections, fmt.Sprintf("**%s** %s\n\n%s\n", e.verdict, codeSpan(shorten(e.title, 2*maxValueBytes)), block))
	}
	if len(sections) > 0 {
		sections[0] = "### Changes\n\n" + sections[0]
	}
	if o.differs {
		rest = "Every difference is in the JSON and HTML reports."
	}
	return sections, rest
}

func (r *Report) markdownFindings() (sections []string, rest string) {
	findings, rest := r.shownFindings()
	for _, f := range findings {
		sections = append(sections, fmt.Sprintf("**%s** %s(%s)\n\n<details><summary>Example</summary>\n\n%s\n</details>\n\n",
			f.Verdict, strings.TrimLeft(codeSpan(f.subject())+" ", " "), f.extent(), codeBlock("diff", slices.Concat(f.labels[:1], f.example, f.others()))))
	}
	if len(sections) > 0 {
		sections[0] = "### Findings\n\n" + sections[0]
	}
	return sections, rest
}

func codeSpan(text string) string {
	if text == "" {
		return ""
	}
	text = display.Escape(text)
	fence := fenceFor(text, 1)
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}

func codeBlock(language string, lines []string) string {
	text := escapeLines(lines)
	fence := fenceFor(text, 3)
	return fence + language + "\n" + text + fence + "\n"
}

// fenceFor returns more backticks than text has in a row.
func fenceFor(text string, least int) string {
	run := 0
	for _, c := range []byte(text) {
		run++
		if c != '`' {
			run = 0
		}
		least = max(least, run+1)
	}
	return strings.Repeat("`", least)
}
