package report

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// ReadJSON reads what WriteJSON wrote. What follows from the cases, such as findings, is worked out afresh.
func ReadJSON(in io.Reader) (*Report, error) {
	var d struct {
		Version    version         `json:"version"`
		Command    string          `json:"command"`
		Subject    string          `json:"subject"`
		Shard      *Shard          `json:"shard"`
		Summary    map[Verdict]int `json:"summary"`
		Profiles   []ProfileMove   `json:"profiles"`
		Notes      []string        `json:"notes"`
		Unrecorded []string        `json:"unrecorded"`
		Binaries   []struct {
			Binary
			Functions []Function `json:"functions"`
		} `json:"binaries"`
		Cases caseReader `json:"cases"`
	}
	if err := json.UnmarshalRead(in, &d); err != nil {
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok && errors.Is(err, errNewer) {
			return nil, wrong.Err
		}
		return nil, err
	}
	if d.Version < 1 || d.Command == "" || d.Summary == nil {
		return nil, errors.New("it lacks the version, command or summary of a report")
	}
	r := &Report{Command: d.Command, Subject: d.Subject, Shard: d.Shard, Profiles: d.Profiles, Notes: d.Notes, Unrecorded: d.Unrecorded}
	for _, read := range d.Binaries {
		b := &read.Binary
		if cases := d.Cases.byGroup[b.Name]; cases != nil {
			b.cases = *cases
		}
		delete(d.Cases.byGroup, b.Name)
		b.Finish(read.Functions)
		r.Binaries = append(r.Binaries, b)
	}
	for _, group := range d.Cases.groups {
		if cases := d.Cases.byGroup[group]; cases != nil {
			for _, c := range cases.walk(0, false) {
				r.Cases = append(r.Cases, c)
			}
		}
	}
	if stated, held := Counts(d.Summary), Counts(r.Summary()); stated != held {
		return nil, fmt.Errorf("its summary says %q, but its cases are %q", stated, held)
	}
	return r, nil
}

var errNewer = errors.New("upgrade rea-conform to read it")

// version refuses a later format at once, before its other members can mislead.
type version int

func (v *version) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	err := json.UnmarshalDecode(in, (*int)(v))
	if *v > Version {
		return fmt.Errorf("it has version %d, and this release reads up to version %d; %w", *v, Version, errNewer)
	}
	return err
}

// caseReader packs cases as they are read.
type caseReader struct {
	groups  []string
	byGroup map[string]*packedCases
}

func (r *caseReader) UnmarshalJSONFrom(in *jsontext.Decoder) error {
	if token, err := in.ReadToken(); err != nil || token.Kind() != '[' {
		return errors.Join(err, errors.New("the cases are not an array"))
	}
	r.byGroup = map[string]*packedCases{}
	for in.PeekKind() != ']' {
		var c Case
		if err := json.UnmarshalDecode(in, &c); err != nil {
			return err
		}
		if !slices.Contains(Verdicts, c.Verdict) {
			return fmt.Errorf("%.80q is not a verdict", c.Verdict)
		}
		if r.byGroup[c.Group] == nil {
			if len(r.groups) > 0 {
				r.byGroup[r.groups[len(r.groups)-1]].seal()
			}
			r.groups, r.byGroup[c.Group] = append(r.groups, c.Group), &packedCases{}
		}
		r.byGroup[c.Group].add(c)
	}
	_, err := in.ReadToken()
	return err
}
