package report

import (
	"bufio"
	"io"
	"iter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/rea-conform/rea/internal/plumbing/display"
)

// Version is the version of the JSON report's format.
const Version = 1

type document struct {
	Version    int              `json:"version"`
	Command    string           `json:"command"`
	Subject    string           `json:"subject"`
	Shard      *Shard           `json:"shard,omitzero"`
	Status     int              `json:"status"`
	Summary    map[Verdict]int  `json:"summary"`
	Profiles   []profileEntry   `json:"profiles"`
	Notes      []string         `json:"notes"`
	Unrecorded []string         `json:"unrecorded,omitempty"`
	Binaries   stream[*account] `json:"binaries"`
	Findings   []Finding        `json:"findings"`
	Cases      stream[Case]     `json:"cases"`
}

type profileEntry struct {
	ProfileMove
	Consequence string `json:"consequence"`
}

// stream is an array that is written without being held.
type stream[T any] iter.Seq2[int, T]

func (s stream[T]) MarshalJSONTo(out *jsontext.Encoder) error {
	if err := out.WriteToken(jsontext.BeginArray); err != nil {
		return err
	}
	for _, element := range s {
		if err := json.MarshalEncode(out, element); err != nil {
			return err
		}
	}
	return out.WriteToken(jsontext.EndArray)
}

func (r *Report) document() document {
	d := document{Version, r.Command, r.Subject, r.Shard, r.Status(), r.Summary(), nil, r.Notes, r.Unrecorded, stream[*account](r.accounts()), r.Findings(), stream[Case](r.All())}
	for _, p := range r.Profiles {
		d.Profiles = append(d.Profiles, profileEntry{p, p.consequence()})
	}
	return d
}

// WriteJSON writes the whole report for programs.
func (r *Report) WriteJSON(w io.Writer) error {
	out := bufio.NewWriterSize(w, 64<<10)
	if err := json.MarshalWrite(escaping{out}, r.document(), jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true)); err != nil {
		return err
	}
	_ = out.WriteByte('\n')
	return out.Flush()
}

// escaping makes JSON safe for a terminal. The encoder writes whole tokens, so no character is ever split.
type escaping struct{ io.Writer }

func (e escaping) Write(text []byte) (int, error) {
	_, err := e.Writer.Write(display.EscapeJSON(text))
	return len(text), err
}
