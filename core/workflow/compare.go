package workflow

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
)

// The status of a comparison or of one of its dimensions.
const (
	Unchanged = "unchanged"
	Changed   = "changed"
	Unknown   = "unknown"
)

var comparer = profile.Provider{ID: "rea-function-comparison", Name: "REA function comparison", Version: "2"}

// Comparison is the result of compare_functions.
type Comparison struct {
	Status      string        `json:"status"`
	Match       FunctionMatch `json:"function_match"`
	LeftSHA256  string        `json:"left_subject_sha256"`
	RightSHA256 string        `json:"right_subject_sha256"`
	Summary     Tally         `json:"summary"`
	Dimensions  []Dimension   `json:"dimensions"`
	Changes     []Dimension   `json:"changes"` // the dimensions that are not unchanged
	Limitations []string      `json:"limitations"`
}

// FunctionMatch says why the two functions are taken to be the same one.
type FunctionMatch struct {
	Status    string `json:"status"` // matched, mismatched or ambiguous
	Method    string `json:"method"` // symbol or explicit
	LeftName  string `json:"left_name"`
	RightName string `json:"right_name"`
}

// Tally counts dimensions by status.
type Tally struct {
	Unchanged int `json:"unchanged"`
	Changed   int `json:"changed"`
	Unknown   int `json:"unknown"`
}

// side is one of the two dossiers.
type side struct {
	record *evidence.Record
	result.Dossier
}

// CompareFunctions says in which ways two analyze_function records differ.
func CompareFunctions(leftRecord, rightRecord *evidence.Record) (*evidence.Record, error) {
	left, err := readSide("left", leftRecord)
	if err != nil {
		return nil, err
	}
	right, err := readSide("right", rightRecord)
	if err != nil {
		return nil, err
	}
	c := Comparison{
		Match: match(left.Procedure.Name, right.Procedure.Name), LeftSHA256: leftRecord.Subject.Digest.SHA256, RightSHA256: rightRecord.Subject.Digest.SHA256,
		Limitations: []string{"This compares what the providers reported, not behaviour. Text is compared as it stands, so moved code counts as a change."},
	}
	if leftRecord.Edited() || rightRecord.Edited() {
		c.Limitations = append(c.Limitations, evidence.EditedSentence)
	}
	for _, sentence := range slices.Concat(leftRecord.Limitations, rightRecord.Limitations) {
		if evidence.IsDamage(sentence) && !slices.Contains(c.Limitations, sentence) {
			c.Limitations = append(c.Limitations, sentence)
		}
	}
	links := []string{string(leftRecord.ID), string(rightRecord.ID)}
	for _, d := range dimensions {
		c.add(d.compare(left, right, links))
	}
	switch {
	case c.Summary.Changed > 0:
		c.Status = Changed
	case c.Summary.Unknown > 0:
		c.Status = Unknown
	default:
		c.Status = Unchanged
	}
	return evidence.Seal(evidence.Record{
		Provider: comparer, Operation: ops.CompareFunctions, Confidence: evidence.Derived, Links: links,
		Parameters: canon.Join(canon.Object{"left_evidence_id": canon.Quote(links[0]), "right_evidence_id": canon.Quote(links[1])}),
		Answer:     evidence.Answer{Result: canon.MustMarshal(c), Limitations: c.Limitations},
	}), nil
}

func (c *Comparison) add(d Dimension) {
	c.Dimensions = append(c.Dimensions, d)
	switch d.Status {
	case Unchanged:
		c.Summary.Unchanged++
		return
	case Changed:
		c.Summary.Changed++
	default:
		c.Summary.Unknown++
	}
	c.Changes = append(c.Changes, d)
}

func readSide(argument string, r *evidence.Record) (*side, error) {
	s := &side{record: r}
	if r.Operation != ops.AnalyzeFunction || r.Subject == nil || r.Result.Decode(&s.Dossier) != nil || s.Procedure.Address == "" {
		return nil, fault.Invalid(ops.CompareFunctions, fault.InvalidValue.Issue(argument,
			"The argument %s takes a complete analyze_function record; this one, of %.60q, is not.", argument, r.Operation))
	}
	return s, nil
}

func match(left, right string) FunctionMatch {
	// Such a name only restates an address, so it says nothing across builds.
	generated := strings.HasPrefix(strings.TrimPrefix(left, "thunk_"), "FUN_") || strings.HasPrefix(left, "sub_")
	switch {
	case left != right:
		return FunctionMatch{"mismatched", "explicit", left, right}
	case generated:
		return FunctionMatch{"ambiguous", "explicit", left, right}
	}
	return FunctionMatch{"matched", "symbol", left, right}
}
