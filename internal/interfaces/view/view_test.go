package view

import (
	"fmt"
	"runtime"
	"slices"
	"strings"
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

// Without an annotations file, two edits can give one record whose addresses have different names.
func TestNamesAfterAnEditAreSaidToBeOutsideTheEvidence(t *testing.T) {
	for limitation, want := range map[string]bool{"fixed": false, evidence.EditedSentence: true} {
		page := Shape{View: Brief}.Page(&evidence.Record{Operation: ops.ProcedureCallers, Answer: evidence.Answer{Result: canon.Value(`["0x1"]`), Limitations: []string{limitation}}})
		page.Names = Names{"0x1": "f"}
		if reply := page.JSON().String(); strings.Contains(reply, "id does not cover") != want {
			t.Error(reply)
		}
	}
}

func TestNotesThatDifferOnlyInAddressesAreFolded(t *testing.T) {
	got := fold([]string{"The call at 0x10 is lost.", "It is odd.", "The call at 0x20, 0x2a and 3 more is lost.", "It is odd.", "The call at EXTERNAL:0x1 is lost."})
	if want := []string{"The call at 0x10 is lost. (1 of 3 such notes; the rest are at other addresses.)", "It is odd."}; !slices.Equal(got, want) {
		t.Errorf("%q", got)
	}
}

func longList(rows int) *evidence.Record {
	list := slices.Repeat(canon.Array[canon.Value]{canon.Value(`{"address":"0x401000","string":{"byte_length":9},"value":"a string"}`)}, rows)
	return evidence.Seal(evidence.Record{Operation: ops.ListStrings, Answer: evidence.Answer{Result: canon.Join(list)}})
}

func TestAPageAllocatesNoMoreForALongerList(t *testing.T) {
	allocated := func(r *evidence.Record) uint64 {
		var before, after runtime.MemStats
		Shape{}.Compact().Page(r).JSON()
		runtime.ReadMemStats(&before)
		Shape{Offset: new(100)}.Compact().Page(r).JSON()
		runtime.ReadMemStats(&after)
		return after.TotalAlloc - before.TotalAlloc
	}
	if short, long := allocated(longList(300)), allocated(longList(100_000)); long > 2*short {
		t.Errorf("a page of the short list takes %d bytes, and one of the long list %d", short, long)
	}
}

func BenchmarkPage(b *testing.B) {
	for _, rows := range []int{300, 300_000} {
		b.Run(fmt.Sprint(rows, " rows"), func(b *testing.B) {
			r, shape := longList(rows), Shape{Offset: new(100)}.Compact()
			shape.Page(r)
			for b.ReportAllocs(); b.Loop(); {
				shape.Page(r).JSON()
			}
		})
	}
}
