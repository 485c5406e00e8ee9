package workflow

import (
	"bytes"
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

// Dimension is one respect in which two functions are compared.
type Dimension struct {
	Name        string     `json:"dimension"`
	Status      string     `json:"status"`
	LeftCount   *int       `json:"left_count"`
	RightCount  *int       `json:"right_count"`
	LeftDigest  *string    `json:"left_digest"`
	RightDigest *string    `json:"right_digest"`
	TextDelta   *TextDelta `json:"text_delta"`
	// Diff holds the hunks of a unified diff, for text that changed. Only the copy in Changes has it.
	Diff        string   `json:"diff,omitzero"`
	Conclusion  string   `json:"conclusion_kind"`
	Links       []string `json:"evidence_links"`
	Limitations []string `json:"limitations"`
}

// TextDelta counts changed lines. Each run of added or of removed lines is one hunk.
type TextDelta struct {
	Added   int `json:"added_lines"`
	Removed int `json:"removed_lines"`
	Hunks   int `json:"hunks"`
}

// projection is what a dimension sees of one dossier.
type projection struct {
	value     canon.Value
	available bool
	// partial says why two equal projections may hide a difference.
	partial string
}

type dimension struct {
	name    string
	project func(s *side, sameFile bool) projection
}

var dimensions = []dimension{
	{"identity", projectIdentity},
	{"pseudocode", func(s *side, _ bool) projection {
		return projection{value: canon.Quote(s.Pseudocode), available: s.FacetAvailability.Pseudocode.Available}
	}},
	{"assembly", func(s *side, _ bool) projection {
		return projection{value: canon.Quote(s.listing), available: s.FacetAvailability.Assembly.Available}
	}},
	{"comments", projectComments},
	{"calls", projectCalls},
	{"references", projectReferences},
	{"strings_names", projectStringsAndNames},
	{"cfg", projectBlocks},
}

func (d dimension) compare(left, right *side, links []string) Dimension {
	sameFile := left.record.Subject.Digest == right.record.Subject.Digest
	a, b := d.project(left, sameFile), d.project(right, sameFile)
	out := Dimension{Name: d.name, Status: Unknown, Conclusion: "unresolved_branch", Links: links}
	if a.available && b.available {
		out.LeftCount, out.RightCount = count(a.value), count(b.value)
	}
	equal := a.value.Equal(b.value)
	switch partial := cmp.Or(a.partial, b.partial); {
	case sameFile && left.record.Result.Equal(right.record.Result):
		// What was not seen of a function cannot differ from itself.
		out.Status, out.Conclusion = Unchanged, "derived_relationship"
		out.LeftDigest, out.RightDigest = new(a.value.Digest()), new(b.value.Digest())
	case !a.available || !b.available:
		out.Limitations = []string{"A dossier lacks this facet."}
	case a.value.IsString() && left.record.Provider.ID != right.record.Provider.ID:
		out.Limitations = []string{"Text from different providers cannot be compared."}
	case equal && partial != "":
		out.Limitations = []string{partial}
	default:
		out.Status, out.Conclusion = Changed, "derived_relationship"
		if equal {
			out.Status = Unchanged
		}
		out.LeftDigest, out.RightDigest = new(a.value.Digest()), new(b.value.Digest())
		if a.value.IsString() {
			out.TextDelta = textDelta(a.value.Text(), b.value.Text())
			out.Diff = linediff.Hunks(strings.Trim(a.value.Text(), "\n"), strings.Trim(b.value.Text(), "\n"))
		}
	}
	return out
}

func count(v canon.Value) *int {
	switch {
	case v.IsString():
		return new(utf8.RuneCountInString(v.Text()))
	case v.IsArray():
		return new(len(v.Elements()))
	}
	return nil
}

func textDelta(before, after string) *TextDelta {
	var delta TextDelta
	for _, c := range linediff.Changes(strings.Split(before, "\n"), strings.Split(after, "\n")) {
		removed, added := c.End-c.Start, c.ReplEnd-c.ReplStart
		delta.Removed += removed
		delta.Added += added
		delta.Hunks += min(removed, 1) + min(added, 1)
	}
	return &delta
}

// rows is a projection whose order does not matter.
type rows []canon.Value

func (r *rows) add(row canon.Object) { *r = append(*r, canon.Join(row)) }

func (r *rows) sorted() canon.Value {
	slices.SortFunc(*r, func(a, b canon.Value) int { return bytes.Compare(a, b) })
	return canon.Join(canon.Array[canon.Value](*r))
}

// distance returns how far one address lies after another, in decimal.
func distance(from, to string) canon.Value {
	a, _ := result.ParseAddress(from)
	b, _ := result.ParseAddress(to)
	return canon.Quote(strconv.FormatInt(int64(b.Offset-a.Offset), 10))
}

func projectIdentity(s *side, _ bool) projection {
	var locals rows
	for _, local := range s.Procedure.Locals {
		locals = append(locals, canon.Quote(local.Description))
	}
	identity := canon.Object{"name": canon.Quote(s.Procedure.Name), "signature": canon.Quote(s.Procedure.Signature), "locals": locals.sorted()}
	return projection{value: canon.Join(identity), available: true}
}

func projectComments(s *side, _ bool) projection {
	var comments rows
	for _, c := range s.Comments {
		comments.add(canon.Object{"offset": distance(s.Procedure.Address, c.Address), "kind": canon.Quote(c.Kind), "text": canon.Quote(c.Text)})
	}
	return projection{value: comments.sorted(), available: s.FacetAvailability.Comments.Available}
}

func projectCalls(s *side, _ bool) projection {
	var calls rows
	for direction, functions := range map[string][]result.Identity{"in": s.Callers, "out": s.Callees} {
		for _, function := range functions {
			calls.add(canon.Object{"direction": canon.Quote(direction), "name": canon.Quote(function.Name)})
		}
	}
	p := projection{value: calls.sorted(), available: s.FacetAvailability.Callers.Available && s.FacetAvailability.Callees.Available}
	if s.record.Coverage.Get("status").Text() != result.CoverageComplete {
		p.partial = "The known calls are equal, but some calls are unresolved."
	} else if s.guessedCalls {
		p.partial = "The calls look equal, but some are to or from functions without a name, which two dossiers cannot match."
	}
	return p
}

func projectReferences(s *side, sameFile bool) projection {
	p := projection{available: s.FacetAvailability.References.Available}
	name := func(endpoint *result.Identity) canon.Value {
		if endpoint != nil {
			return canon.Quote(endpoint.Name)
		}
		if !sameFile {
			p.partial = "The references look equal, but some end outside any function, and cannot be matched across files."
		}
		return canon.Null
	}
	var references rows
	for direction, edges := range map[string][]result.Edge{"in": s.IncomingReferences, "out": s.OutgoingReferences} {
		for _, edge := range edges {
			kind := canon.MustMarshal(edge.Kind).With("provenance", nil).With("operand_index", nil)
			references.add(canon.Object{"direction": canon.Quote(direction), "source": name(edge.SourceProcedure), "target": name(edge.TargetProcedure), "kind": kind})
		}
	}
	p.value = references.sorted()
	return p
}

func projectStringsAndNames(s *side, _ bool) projection {
	var used rows
	for kind, list := range map[string][]result.Referenced{"string": s.ReferencedStrings, "name": s.ReferencedNames} {
		for _, r := range list {
			used.add(canon.Object{"kind": canon.Quote(kind), "source_offset": distance(s.Procedure.Address, r.SourceAddress), "value": canon.Quote(r.Value)})
		}
	}
	return projection{value: used.sorted(), available: s.FacetAvailability.StringsNames.Available}
}

func projectBlocks(s *side, _ bool) projection {
	indexes := map[string]int{}
	for i, block := range s.BasicBlocks {
		indexes[block.Start] = i
	}
	var blocks canon.Array[canon.Object]
	for _, block := range s.BasicBlocks {
		var successors []int
		for _, address := range block.Successors {
			if i, known := indexes[address]; known {
				successors = append(successors, i)
			}
		}
		slices.Sort(successors)
		blocks = append(blocks, canon.Object{"size": distance(block.Start, block.End), "successors": canon.MustMarshal(successors)})
	}
	return projection{value: canon.Join(blocks), available: s.FacetAvailability.CFG.Available}
}
