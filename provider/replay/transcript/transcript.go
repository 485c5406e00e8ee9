package transcript

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// The names in a file's first line, and the newest version of each that this release reads.
const (
	Format  = "rea-transcript"
	Version = 1

	CaptureFormat  = "rea-capture"
	CaptureVersion = 1
)

// countMember, in a transcript's first line, says how many exchanges follow. It is optional.
const countMember = "exchanges"

// Header says whose answers follow, and about what.
type Header struct {
	Target  target.Identity `json:"target"`
	Facts   target.Facts    `json:"facts"`
	Profile profile.Profile `json:"profile"`
	Traits  ops.Traits      `json:"traits"`
	// Binary names the target's file. It is never an absolute path.
	Binary string `json:"binary,omitzero"`
	// Derived says how the recording was altered. It is empty for a real one.
	Derived string `json:"derived,omitzero"`

	// Assumed means that the source declared no traits, so Traits are the usual ones.
	Assumed bool `json:"-"`
}

// SortKey gives the order of a file's sections: by target, then profile, and real answers first.
func (h *Header) SortKey() string {
	return h.Target.SHA256 + canon.MustMarshal(h.Target).String() + h.Profile.Digest + h.Derived
}

// State names the edits that came before a question: their number and a hash.
type State string

// Unedited is the state of a fresh analysis.
const Unedited State = ""

// Edits returns how many mutations led to the state.
func (s State) Edits() int {
	count, _, _ := strings.Cut(string(s), "-")
	edits, _ := strconv.Atoi(count)
	return edits
}

// Question is a request in one state. Its parameters have their defaults.
type Question struct {
	State      State
	Operation  string
	Parameters canon.Value // an object; nil is empty
}

// Next returns the state that a mutation leaves, whether it succeeded or not.
func (q Question) Next() State {
	return State(fmt.Sprintf("%d-%.16s", q.State.Edits()+1, canon.Digest(q.members())))
}

func (q Question) members() canon.Object {
	members := canon.Object{"ask": canon.Object{"operation": canon.Quote(q.Operation), "parameters": q.parameters()}}
	if q.State != Unedited {
		members["after"] = canon.Quote(string(q.State))
	}
	return members
}

func (q Question) parameters() canon.Value {
	if q.Parameters.IsNull() {
		return canon.Value("{}")
	}
	return q.Parameters
}

// Key is equal for equal questions.
func (q Question) Key() string {
	return string(q.State) + " " + q.Operation + " " + string(q.parameters())
}

// String describes the question for a message.
func (q Question) String() string {
	text := fmt.Sprintf("%.80s %.200s", q.Operation, q.parameters())
	if q.State != Unedited {
		text += " after " + q.State.describe()
	}
	return text
}

func (s State) describe() string {
	if s.Edits() == 1 {
		return "1 edit"
	}
	return fmt.Sprintf("%d edits", s.Edits())
}

// Compare gives the order of a file: by state, then operation, then parameters.
func (q Question) Compare(other Question) int {
	return cmp.Or(q.State.Edits()-other.State.Edits(), cmp.Compare(q.State, other.State),
		cmp.Compare(q.Operation, other.Operation), bytes.Compare(q.parameters(), other.parameters()))
}

// Exchange is a question with its answer or its error.
type Exchange struct {
	Question
	evidence.Answer
	Err *fault.Error
	// Workflow is the profile of a composed answer that was recorded whole.
	Workflow *profile.Profile
	// Origin is where the exchange was read. It is not written.
	Origin Origin
}

// Record returns the Evidence that a session makes of the answer, under a sha256: path.
func (e *Exchange) Record(h *Header) *evidence.Record {
	r := evidence.Record{
		Subject: evidence.SubjectOf(target.Target{Path: target.DigestPrefix + h.Target.SHA256, Identity: h.Target}),
		Profile: &h.Profile, Operation: e.Operation, Parameters: e.parameters(), Answer: e.Answer, Confidence: evidence.Observed,
	}
	if e.Workflow != nil {
		r.Profile, r.Confidence = e.Workflow, evidence.Derived
	}
	if e.State != Unedited || h.Traits.Mutates(e.Operation) {
		r.Limitations = append(slices.Clip(r.Limitations), evidence.EditedSentence)
	}
	r.Provider = r.Profile.Provider
	return evidence.Seal(r)
}

// Origin is a place in a file.
type Origin struct {
	Path string
	Line int
}

func (o Origin) String() string {
	if o.Path == "" {
		return "this run"
	}
	return fmt.Sprintf("%s:%d", o.Path, o.Line)
}

// differingPart names the first part in which two outcomes differ, or is empty.
func (e *Exchange) differingPart(other *Exchange) string {
	switch {
	case !canon.MustMarshal(e.Err).Equal(canon.MustMarshal(other.Err)):
		return "error"
	case !e.Result.OrNull().Equal(other.Result.OrNull()):
		return "result"
	case !e.Raw.OrNull().Equal(other.Raw.OrNull()):
		return "raw result"
	case !slices.Equal(e.Limitations, other.Limitations):
		return "limitations"
	case !e.Coverage.OrNull().Equal(other.Coverage.OrNull()):
		return "coverage"
	case (hasElements(e.Locations) || hasElements(other.Locations)) && !e.Locations.Equal(other.Locations):
		return "locations"
	case !canon.MustMarshal(e.Workflow).Equal(canon.MustMarshal(other.Workflow)):
		return "workflow profile"
	}
	return ""
}

func hasElements(array canon.Value) bool { return len(array) > len("[]") }
