package workflow

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

var binaryComparer = profile.Provider{ID: "rea-binary-comparison", Name: "REA binary comparison", Version: "2"}

// BinaryComparison is the result of compare_binaries.
type BinaryComparison struct {
	// Functions are the changed ones, the likeliest fix first, then the added, the removed and the unchanged.
	Functions []FunctionChange `json:"functions"`
	Imports   Turnover         `json:"imports"`
	Strings   Turnover         `json:"strings"`
	Summary   ChangeCounts     `json:"summary"`
}

// FunctionChange is a pair of functions, or one that only one build has.
type FunctionChange struct {
	Changes []match.Change `json:"changes,omitzero"`
	// Diff holds the hunks of a unified diff, if code was asked for. DiffOf is "pseudocode" or "assembly".
	Diff   string `json:"diff,omitzero"`
	DiffOf string `json:"diff_of,omitzero"`
	// Doubtful marks a pair that is the likeliest, and not certain.
	Doubtful   bool                 `json:"doubtful,omitzero"`
	MatchedBy  *match.Method        `json:"matched_by"`
	New        *result.ProcedureRef `json:"new"`
	Old        *result.ProcedureRef `json:"old"`
	Similarity float64              `json:"similarity,omitzero"`
	Status     match.Status         `json:"status"`
}

// Turnover is what only one build has.
type Turnover struct {
	Added   []string `json:"added"`
	Removed []string `json:"removed"`
}

// ChangeCounts counts all functions by status, even if only one is listed.
type ChangeCounts struct {
	Added     int `json:"added"`
	Changed   int `json:"changed"`
	Removed   int `json:"removed"`
	Unchanged int `json:"unchanged"`
}

// Build is one side of a comparison of binaries.
type Build struct {
	Target target.Target
	// Upstream is the target's own provider, which gives the pseudocode.
	Upstream Upstream
	// Names may give functions other names than the file does.
	Names  *annotations.Set
	Edited bool
}

// namedBuild is a build whose functions go by their annotated names.
type namedBuild struct {
	*match.Build
	names *annotations.Set
}

func (b namedBuild) annotatedName(function int) string {
	if b.names.Len() == 0 {
		return ""
	}
	return b.names.NameAt(result.Address{Offset: b.Functions[function].Address})
}

var matchingLimitations = []string{
	"Functions are matched and compared by their instructions and by what those refer to, not by behaviour. A function that a compiler inlines shows as a change in its callers.",
	"Data is compared only where an instruction reads it, or takes its address. The tables of Go and Rust programs, and which function a table points to, are not compared.",
	"The order of the changed functions is an estimate of how likely each is to be a fix.",
}

const onlyDataDiffers = result.NotePrefix + "No function changed, but the files differ. They may differ only in layout, symbols or metadata, or in data that is not compared, such as a table of functions."

// CompareBinaries makes the record of a comparison.
func CompareBinaries(ctx context.Context, c *match.Comparison, builds [2]Build, params ops.CompareParams) (*evidence.Record, error) {
	rows, sides := c.Rows, [2]namedBuild{{c.Old, builds[0].Names}, {c.New, builds[1].Names}}
	var compared BinaryComparison
	for _, row := range rows {
		compared.Summary.add(row.Status)
	}
	if params.Function == "" {
		compared.Imports, compared.Strings = turnover(c.Old.Imports, c.New.Imports), turnover(c.Old.Strings, c.New.Strings)
	} else if row, err := findRow(c, sides, params.Function); err != nil {
		return nil, err
	} else {
		rows = []match.Row{row}
	}
	compared.Functions = make([]FunctionChange, len(rows))
	parallel.For(len(rows), func(i int) { // demangling is most of the work
		compared.Functions[i] = functionChange(sides, &rows[i])
	})
	made := comparisonProfile{Old: c.Old.Profile.Digest, New: c.New.Profile.Digest, OldNames: builds[0].Names.Digest(), NewNames: builds[1].Names.Digest()}
	limitations := slices.Concat(c.Old.Limitations, c.New.Limitations)
	if foundNothing := compared.Summary.Unchanged == len(c.Rows); foundNothing && builds[0].Target.SHA256 != builds[1].Target.SHA256 {
		limitations = append(limitations, onlyDataDiffers)
	}
	if params.Function != "" || params.All {
		if params.Function == "" {
			rows = rows[:compared.Summary.Changed]
		}
		notes, err := addDiffs(ctx, c, builds, rows, compared.Functions)
		if err != nil {
			return nil, err
		}
		made.OldCode, made.NewCode, limitations = builds[0].Upstream.Profile.Digest, builds[1].Upstream.Profile.Digest, append(limitations, notes...)
		if builds[0].Edited || builds[1].Edited {
			limitations = append(limitations, evidence.EditedSentence)
		}
	}
	slices.Sort(limitations)
	value, err := canon.Marshal(compared)
	if err != nil {
		return nil, err
	}
	return evidence.Seal(evidence.Record{
		Provider: binaryComparer, Profile: new(profile.New(binaryComparer, made)), Operation: ops.CompareBinaries, Confidence: evidence.Derived,
		Parameters: canon.MustMarshal(comparisonParams{evidence.SubjectOf(builds[0].Target).Artifact, evidence.SubjectOf(builds[1].Target).Artifact, params.Function, params.All}),
		Answer:     evidence.Answer{Result: value, Limitations: slices.Concat(matchingLimitations, slices.Compact(limitations))},
	}), nil
}

// comparisonParams name the builds by their bytes, since a handle means nothing outside its session.
type comparisonParams struct {
	Old      evidence.Artifact `json:"old"`
	New      evidence.Artifact `json:"new"`
	Function string            `json:"function,omitzero"`
	All      bool              `json:"all"`
}

// comparisonProfile holds the digests of the profiles that the functions were read under, and their code, and of the
// annotations that named them.
type comparisonProfile struct {
	Old     string `json:"old_functions_profile"`
	New     string `json:"new_functions_profile"`
	OldCode string `json:"old_code_profile,omitzero"`
	NewCode string `json:"new_code_profile,omitzero"`

	OldNames string `json:"old_annotations,omitzero"`
	NewNames string `json:"new_annotations,omitzero"`
}

func (n *ChangeCounts) add(status match.Status) {
	switch status {
	case match.Added:
		n.Added++
	case match.Changed:
		n.Changed++
	case match.Removed:
		n.Removed++
	case match.Unchanged:
		n.Unchanged++
	}
}

func functionChange(sides [2]namedBuild, row *match.Row) FunctionChange {
	change := FunctionChange{Status: row.Status, Changes: row.Changes, Similarity: row.Similarity, Doubtful: row.Doubtful, Old: refTo(sides[0], row.Old)}
	if row.Method == match.ByName && sides[0].annotatedName(row.Old) == sides[1].annotatedName(row.New) {
		change.New = &result.ProcedureRef{Address: result.FormatAddress(sides[1].Functions[row.New].Address), Name: change.Old.Name}
	} else {
		change.New = refTo(sides[1], row.New)
	}
	if row.Method != "" {
		change.MatchedBy = &row.Method
	}
	return change
}

func refTo(b namedBuild, function int) *result.ProcedureRef {
	if function < 0 {
		return nil
	}
	return &result.ProcedureRef{Address: result.FormatAddress(b.Functions[function].Address), Name: cmp.Or(b.annotatedName(function), b.Name(function))}
}

func turnover(olds, news []string) Turnover {
	lacking := func(from, others []string) []string {
		return slices.DeleteFunc(slices.Clone(from), func(text string) bool {
			_, shared := slices.BinarySearch(others, text)
			return shared
		})
	}
	return Turnover{Added: lacking(news, olds), Removed: lacking(olds, news)}
}

// findRow looks for a name or an entry address in the old build, and then in the new. "old:" or "new:" before it chooses one.
func findRow(c *match.Comparison, builds [2]namedBuild, wanted string) (match.Row, error) {
	var known []string
	for i, b := range builds {
		sides := [2]string{"old:", "new:"}
		if strings.HasPrefix(wanted, sides[1-i]) {
			continue
		}
		found, names := functionsCalled(b, strings.TrimPrefix(wanted, sides[i]))
		if len(found) == 1 {
			return c.Rows[slices.IndexFunc(c.Rows, func(row match.Row) bool { return [2]int{row.Old, row.New}[i] == found[0] })], nil
		}
		var candidates []lookup.Candidate
		for _, function := range found {
			ref := refTo(b, function)
			candidates = append(candidates, lookup.Candidate{Name: ref.Name, Address: fmt.Sprint(sides[i], ref.Address)})
		}
		if known = append(known, names...); candidates != nil {
			return match.Row{}, lookup.Ambiguous(ops.CompareBinaries, wanted, candidates)
		}
	}
	slices.Sort(known)
	return match.Row{}, lookup.NotFound(ops.CompareBinaries, "function", wanted, slices.Compact(known)).Remedy("Give a name or an entry address from the list of functions.")
}

// functionsCalled returns the functions that a name or an address stands for, and the names that it went through.
func functionsCalled(b namedBuild, wanted string) (found []int, names []string) {
	if address, err := result.ParseAddress(wanted); err == nil && result.IsExplicitAddress(wanted) {
		if function, ok := b.FunctionAt(address.Offset); ok {
			return []int{function}, nil
		}
		return nil, nil
	}
	var nested []int
	for i := range b.Functions {
		own := b.Name(i)
		name := cmp.Or(b.annotatedName(i), own)
		if names = append(names, name); name == wanted || own == wanted || b.Functions[i].Symbol == wanted {
			found = append(found, i)
		} else if strings.HasSuffix(name, "::"+wanted) {
			nested = append(nested, i)
		}
	}
	if found == nil {
		return nested, names
	}
	return found, names
}
