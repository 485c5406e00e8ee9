package render

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/snapshot"
)

// Error writes what went wrong, and what to do about it.
func (p *Page) Error(e *fault.Error) {
	lead := span{red, "rea: "}
	for line := range strings.Lines(e.Message) {
		p.line(lead, text(strings.TrimRight(line, "\r\n")))
		lead = text("     ")
	}
	var mismatch struct {
		Differences []snapshot.Difference `json:"differences"`
	}
	if e.Details.Decode(&mismatch) == nil {
		p.table("     ", rowsOf(mismatch.Differences, func(d snapshot.Difference) []span {
			return []span{text(d.Field), textf("%s in the file, %s now", d.Snapshot.OrNull(), d.Active.OrNull())}
		}))
	}
	if action := e.Remediation.Action; !strings.Contains(e.Message, action) {
		p.line(text("     "), aside(action))
	}
}

// Checks writes the lines of `rea doctor`.
func (p *Page) Checks(checks []session.Check) {
	var rows [][]span
	for _, check := range checks {
		if rows = append(rows, []span{verdict(check.OK), text(check.Name), text(check.Detail)}); check.Remediation != "" {
			rows = append(rows, []span{{}, {}, {yellow, check.Remediation}})
		}
	}
	p.table("", rows)
}

// Group writes a heading and a list of names, several to a line.
func (p *Page) Group(title string, names []string) {
	const width = 100
	p.heading(title)
	line := " "
	for _, name := range names {
		if len(line)+len(name) > width {
			p.line(text(line))
			line = " "
		}
		line += " " + name
	}
	p.line(text(line))
}

// Snapshot lists what a snapshot holds.
func (p *Page) Snapshot(s *snapshot.Snapshot) {
	id, binding := s.Target(), s.Binding()
	p.facts("target", "sha256:"+id.SHA256, "format", words(id.Format, id.Architecture, id.EntryPoint),
		"provider", words(binding.Provider.Name, binding.Provider.Version), "profile", binding.Profile.Digest, "records", strconv.Itoa(len(s.Bundle().Records)))
	p.section("Entries", rowsOf(s.Entries(), func(e snapshot.Entry) []span {
		return []span{aside(fmt.Sprintf("%.18s", e.QueryID)), text(e.Record.Operation), text(e.Record.Parameters.String())}
	}))
}

// Records lists records under a title.
func (p *Page) Records(title string, records []evidence.RecordSummary) {
	p.heading(fmt.Sprintf("%s (%d)", title, len(records)))
	p.table("  ", rowsOf(records, func(r evidence.RecordSummary) []span {
		var subject string
		if r.Subject != nil {
			subject = r.Subject.Name
		}
		return []span{aside(string(r.ID)), text(subject), text(r.Operation), {bold, r.Dossier.Name}}
	}))
}
