package baseline

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// pair is one question with its old and new answer, either of which may be nil.
type pair struct {
	question      transcript.Question
	before, after *entry
	now           *transcript.Header // the new side's, if it knows the target
	subject       rules.Subject
	report.Case
}

// comparison is the two sides of one target.
type comparison struct {
	label              string
	pairs              []*pair // in the order of a transcript
	appeared, vanished []result.Row
	damaged            bool // the provider gave a damaged answer, so nothing was compared
}

// pairUp matches questions by state, operation and parameters, and judges none yet.
func pairUp(label string, before, after *targetAnswers) *comparison {
	oldList, newList := before.inventory(), after.inventory()
	c := &comparison{label: label, appeared: newList.without(oldList), vanished: oldList.without(newList)}
	either := cmp.Or(before.header, after.header)
	add := func(old, fresh *entry, list inventory) {
		e := cmp.Or(old, fresh)
		function, now := list.function(e), after.header
		if fresh != nil {
			now = fresh.header
		}
		c.pairs = append(c.pairs, &pair{
			question: e.Question, before: old, after: fresh, now: now,
			subject: rules.Subject{Binary: either.Binary, SHA256: either.Target.SHA256, Function: function.Value, Address: function.Address, Operation: e.Operation},
			Case:    report.Case{Group: label, Name: caseName(e, function), Target: either.Target.SHA256, Operation: e.Operation, Parameters: e.Parameters},
		})
	}
	for key, old := range before.entries {
		add(old, after.entries[key], oldList)
	}
	for key, fresh := range after.entries {
		if before.entries[key] == nil {
			add(nil, fresh, newList)
		}
	}
	slices.SortFunc(c.pairs, func(a, b *pair) int { return a.question.Compare(b.question) })
	return c
}

// each visits the pairs on all processors.
func (c *comparison) each(visit func(*pair)) {
	// Large answers stand side by side, so a stride shares them out among the workers.
	const stride = 64
	_ = parallel.Each(stride, func(_ *struct{}, first int) error {
		for i := first; i < len(c.pairs); i += stride {
			visit(c.pairs[i])
		}
		return nil
	})
}

// caseName is unique within a target, as JUnit needs.
func caseName(e *entry, function result.Row) string {
	words := []string{e.Operation}
	if function.Value != "" && function.Address != "" {
		words = append(words, function.Value)
	}
	for name, value := range e.Parameters.Members() {
		if text := cmp.Or(value.Text(), value.String()); name == "procedure" || name == "address" {
			words = append(words, text)
		} else {
			words = append(words, name+"="+text)
		}
	}
	if e.State != transcript.Unedited {
		words = append(words, "after edits", string(e.State))
	}
	return strings.Join(words, " ")
}

func (p *pair) function() result.Row {
	return result.Row{Address: p.subject.Address, Value: p.subject.Function}
}

func (p *pair) sameDigest() bool {
	if p.before.refused || p.after.refused { // a refusal has no workflow profile
		return p.before.header.Profile.Digest == p.after.header.Profile.Digest
	}
	return p.before.profile.Digest == p.after.profile.Digest
}

// judge gives the pair its verdict.
func (p *pair) judge(r rules.Rules) {
	switch {
	case p.before == nil:
		p.Verdict = report.Added
	case p.after == nil:
		p.Verdict, p.Reason = report.Missing, "the question has no answer now"
	case p.after.refused && !p.before.refused:
		refusal := p.after.exchange().Err
		p.Verdict, p.Reason = report.Failed, fmt.Sprintf("%s: %s", refusal.Code, refusal.Message)
		if refusal.Details.Get("diagnostics", "remote_code").Text() == string(fault.NotFound) {
			p.Verdict = report.Missing
		}
	default:
		p.Differences = differences(p.before, p.after, r.Ignored(p.subject))
		if !p.sameDigest() {
			p.Differences = slices.DeleteFunc(p.Differences, isNewCursor)
		}
		switch {
		case len(p.Differences) == 0:
			p.Verdict = report.Same
		case !compare.Observed(p.Differences):
			p.Verdict = report.Reworded
		case p.sameDigest():
			p.Verdict = report.Drifted
		default:
			p.Verdict = report.Changed
		}
	}
}

// isNewCursor recognises a difference that says nothing once the digest has moved, since a cursor is made from it.
func isNewCursor(d diff.Difference) bool {
	return d.Field == "result.next_cursor" && d.Old.IsString() && d.New.IsString()
}

func differences(before, after *entry, ignore compare.Ignore) []diff.Difference {
	switch {
	case bytes.Equal(before.packed, after.packed):
		return nil
	case before.refused || after.refused:
		return compare.Errors(before.exchange().Err, after.exchange().Err, ignore)
	}
	return compare.Answers(before.exchange().Answer, after.exchange().Answer, ignore)
}
