package view

import (
	"fmt"
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func TestBriefGraphKeepsCallsAndSaysWhereSomeMayBeMissing(t *testing.T) {
	full := canon.Value(`{"graph":{"0":[{"address":"0x1","calls":["0x2"],"relationship_coverage":{"status":"complete"},"status":"ok"}],` +
		`"1":[{"address":"0x2","calls":[],"relationship_coverage":{"status":"partial"},"status":"ok"}]},"limitations":["fixed"]}`)
	const want = `{"graph":{"0":[{"address":"0x1","calls":[{"address":"0x2","name":"f"}]}],"1":[{"address":"0x2","calls":[],"incomplete":true,"name":"f"}]}}`
	if got := brief(ops.GetCallGraph, full, Names{"0x2": "f"}); got.String() != want {
		t.Error(got)
	}
}

func TestManyNotesNeverHideAnEdit(t *testing.T) {
	r := &evidence.Record{Answer: evidence.Answer{Limitations: []string{"fixed", evidence.EditedSentence}}}
	for i := range 100 {
		r.Limitations = append(r.Limitations, fmt.Sprint(result.NotePrefix, i))
	}
	want := []string{"Observed: 19", "The full record has 80 more such notes.", evidence.EditedSentence}
	if got := (Shape{}).Page(r).Notes(); !slices.Equal(got[maxNotes-1:], want) {
		t.Errorf("%q", got)
	}
}
