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
	"github.com/rea-conform/rea/internal/core/pseudocode"
)

// The status of a comparison or of one of its dimensions.
const (
	Unchanged = "unchanged"
	Changed   = "changed"
	Unknown   = "unknown"
)

var comparer = profile.Provider{ID: "rea-function-comparison", Name: "REA function comparison", Version: "3"}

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
	listing string // the assembly, with names in place of addresses
	// guessedCalls is set if the name of a caller or a callee was aligned.
	guessedCalls bool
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
		Match: matchNames(left.Procedure.Name, right.Procedure.Name), LeftSHA256: leftRecord.Subject.Digest.SHA256, RightSHA256: rightRecord.Subject.Digest.SHA256,
		Limitations: []string{"This compares what the providers reported, not behaviour. A generated name, such as FUN_00101234, is taken for the one that stands in its place in the left function; compare_binaries matches the functions and data behind such names."},
	}
	if leftRecord.Edited() || rightRecord.Edited() {
		c.Limitations = append(c.Limitations, evidence.EditedSentence)
	}
	for _, sentence := range slices.Concat(leftRecord.Limitations, rightRecord.Limitations) {
		if evidence.IsDamage(sentence) && !slices.Contains(c.Limitations, sentence) {
			c.Limitations = append(c.Limitations, sentence)
		}
	}
	alignNames(left, right)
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
	c.Dimensions[len(c.Dimensions)-1].Diff = ""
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
	texts := map[string]string{}
	for _, text := range s.ReferencedStrings {
		texts[text.Address] = text.Value
	}
	s.listing = listingOf(readInstructions(s.Assembly, s.OutgoingReferences), plainName(texts))
	return s, nil
}

// alignNames gives the generated names in the right dossier the spelling that they have in the left.
func alignNames(left, right *side) {
	alignment := pseudocode.Align(left.allText(), right.allText(), pseudocode.Places{Old: left.span(), New: right.span()})
	right.Pseudocode, right.listing = alignment.Code(right.Pseudocode), alignment.Rename(right.listing)
	rename := func(name *string) { *name = alignment.Rename(*name) }
	rename(&right.Procedure.Name)
	rename(&right.Procedure.Signature)
	for _, functions := range [][]result.Identity{right.Callers, right.Callees} {
		for i := range functions {
			right.guessedCalls = right.guessedCalls || isGenerated(functions[i].Name) && left.record.Subject.Digest != right.record.Subject.Digest
			rename(&functions[i].Name)
		}
	}
	for _, edge := range slices.Concat(right.IncomingReferences, right.OutgoingReferences) {
		for _, end := range []*result.Identity{edge.SourceProcedure, edge.TargetProcedure} {
			if end != nil {
				rename(&end.Name)
			}
		}
	}
	for i := range right.ReferencedNames {
		rename(&right.ReferencedNames[i].Value)
	}
}

// allText holds each name of the dossier at least once.
func (s *side) allText() string {
	lines := []string{s.Pseudocode, s.listing, "function " + s.Procedure.Name}
	for _, caller := range s.Callers {
		lines = append(lines, "called by "+caller.Name)
	}
	for _, name := range s.ReferencedNames {
		lines = append(lines, "uses "+name.Value)
	}
	return strings.Join(lines, "\n")
}

func (s *side) span() (code pseudocode.Span) {
	for _, r := range s.Procedure.Body.Ranges {
		if r.Start == s.Procedure.Address {
			code = pseudocode.Span{Start: offsetOf(r.Start), End: offsetOf(r.End) + 1}
		}
	}
	return code
}

// isGenerated reports whether a function's name only restates an address, and so says nothing across builds.
func isGenerated(name string) bool {
	return strings.HasPrefix(strings.TrimPrefix(name, "thunk_"), "FUN_") || strings.HasPrefix(name, "sub_")
}

func matchNames(left, right string) FunctionMatch {
	switch {
	case left != right:
		return FunctionMatch{"mismatched", "explicit", left, right}
	case isGenerated(left):
		return FunctionMatch{"ambiguous", "explicit", left, right}
	}
	return FunctionMatch{"matched", "symbol", left, right}
}
