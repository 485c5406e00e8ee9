package report

import (
	"io"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// Version is the version of the JSON report's format.
const Version = 1

type document struct {
	Version  int             `json:"version"`
	Command  string          `json:"command"`
	Subject  string          `json:"subject"`
	Status   int             `json:"status"`
	Summary  map[Verdict]int `json:"summary"`
	Profiles []profileEntry  `json:"profiles"`
	Notes    []string        `json:"notes"`
	Findings []Finding       `json:"findings"`
	Cases    []Case          `json:"cases"`
}

type profileEntry struct {
	ProfileMove
	Consequence string `json:"consequence"`
}

func (r *Report) document() document {
	d := document{Version, r.Command, r.Subject, r.Status(), r.Summary(), nil, r.Notes, r.Findings(), r.Cases}
	for _, p := range r.Profiles {
		d.Profiles = append(d.Profiles, profileEntry{p, p.consequence()})
	}
	return d
}

// WriteJSON writes the whole report for programs.
func (r *Report) WriteJSON(w io.Writer) error {
	text, err := json.Marshal(r.document(), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	if err == nil {
		_, err = w.Write(append(display.EscapeJSON(text), '\n'))
	}
	return err
}
