package truth

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// trace is what the judge reads of trace_feature's result. It is spelled out
// here so that the judge does not follow a change in the product.
type trace struct {
	Matches    []result.Row `json:"matches"`
	References []struct {
		Source     string             `json:"source_address"`
		Target     string             `json:"target_address"`
		Text       string             `json:"text"`
		Containing result.Containment `json:"containing_procedure"`
	} `json:"references"`
	Unknowns []string `json:"residual_unknowns"`
}

func (t Text) whole() string { return cmp.Or(t.Whole, t.Value) }

// short reports whether other text may hold this one by chance.
func (t Text) short() bool { return len(t.Value) < 4 }

func (t Text) kindOf(use Use) string {
	kind := t.Encoding + " text"
	if t.Whole != "" {
		kind = "a tail"
	} else if t.short() {
		kind = "short text"
	}
	return fmt.Sprintf("a use of %s (%s)", kind, use.Way)
}

// uses reports whether a function has a use that fits.
func (j *judge) uses(f *Function, fits func(Text, Use) bool) bool {
	return slices.ContainsFunc(j.Texts, func(t Text) bool {
		return slices.ContainsFunc(t.Uses, func(use Use) bool { return use.By == f.Name && fits(t, use) })
	})
}

// readAs reports whether the code of a use may refer to a value. A compiler may leave an offset to be added at run time.
func (t Text) readAs(use Use, value string) bool {
	return value == t.Value || use.Way == ByOffset && value == t.Whole
}

func (j *judge) reads(f *Function, value string) bool {
	return j.uses(f, func(t Text, use Use) bool { return t.readAs(use, value) })
}

func (j *judge) function(name string) *Function {
	return &j.Functions[slices.IndexFunc(j.Functions, func(f Function) bool { return f.Name == name })]
}

func (j *judge) traces() {
	const operation = ops.TraceFeature
	for _, text := range j.Texts {
		var answer trace
		_, answered := j.question(operation, canon.Object{"query": canon.Quote(text.Value), "case_sensitive": canon.Value("true")}, &answer)
		if j.lacks[operation] {
			return
		}
		users := j.usersIn(answer, text)
		for _, use := range text.Uses {
			f := j.function(use.By)
			if j.verdict.Texts.Count(users[f]); answered && !users[f] {
				// A gap may be placed in the user, or in the data on the way to it.
				disclosed := j.pointsAt(answer.Unknowns, func(a Address) bool { return f.owns(a) || j.inData(a) })
				j.missing(operation, text.kindOf(use), disclosed, "%s uses %q", j.label(f), text.Value)
			}
		}
	}
}

// usersIn returns the functions that a trace gives as users of a text, and notes the false ones.
func (j *judge) usersIn(answer trace, text Text) map[*Function]bool {
	const operation = ops.TraceFeature
	users := map[*Function]bool{}
	for _, reference := range answer.References {
		read := reference.Text // from the byte that it refers to
		if i := slices.IndexFunc(answer.Matches, func(match result.Row) bool { return match.Address == reference.Target }); read == "" && i >= 0 {
			read = answer.Matches[i].Value
		}
		if text.short() && read != text.Value || reference.Containing.Procedure == nil {
			continue
		}
		source, _ := j.linked(reference.Source)
		f := j.meant(operation, reference.Containing.Procedure.Address)
		if f == nil || !f.owns(source) || !j.uses(f, func(t Text, _ Use) bool { return t.whole() == text.whole() }) {
			j.fault(operation+" has a false user", "%q is not used at %s by %s", text.Value, reference.Source, j.describe(reference.Containing.Procedure.Address))
			continue
		}
		users[f] = true
		if !j.reads(f, read) {
			j.fault(operation+" has the wrong text for a use", "%s does not use %q, at %s", j.label(f), read, reference.Source)
		}
	}
	return users
}

func (j *judge) dossiers() {
	for i := range j.Functions {
		j.dossierOf(&j.Functions[i])
	}
}

func (j *judge) dossierOf(f *Function) {
	const operation = ops.AnalyzeFunction
	var shown, notes []string
	answered := true
	for _, part := range append([]string{j.loaded(f.Start)}, j.pieces[f.Name]...) {
		var dossier struct {
			Strings []result.Referenced `json:"referenced_strings"`
		}
		answer, ok := j.question(operation, about(part), &dossier)
		if j.lacks[operation] {
			return
		}
		answered = answered && ok
		notes = append(notes, answer.Limitations...)
		for _, row := range dossier.Strings {
			if shown = append(shown, row.Value); !j.reads(f, row.Value) {
				j.fault(operation+" has a false string", "%s does not use %q, at %s from %s", j.label(f), row.Value, row.Address, row.SourceAddress)
			}
		}
	}
	// A note about calls says nothing of strings.
	notes = slices.DeleteFunc(notes, func(note string) bool { return !strings.Contains(note, "string") })
	for _, text := range j.Texts {
		for _, use := range text.Uses {
			if use.By != f.Name || use.Way == ByTable {
				continue
			}
			found := slices.ContainsFunc(shown, func(value string) bool { return text.readAs(use, value) })
			if j.verdict.Texts.Count(found); answered && !found {
				j.missing(operation, text.kindOf(use), j.pointsAt(notes, f.owns), "%s uses %q", j.label(f), text.Value)
			}
		}
	}
}
