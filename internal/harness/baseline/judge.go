package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// pair is one question with its old and new answer, either of which may be nil.
type pair struct {
	question      transcript.Question
	before, after *transcript.Line
	// oldProfile and newProfile are those that the answers' records would name.
	oldProfile, newProfile *profile.Profile
	now                    *transcript.Header // the new side's, if it knows the target
	about                  string
	subject                rules.Subject
	report.Case
}

// pair sets two answers side by side, and judges neither yet.
func (c *comparison) pair(old, fresh *transcript.Line) *pair {
	p := &pair{before: old, after: fresh, now: c.after.header}
	l, from := old, c.before
	if old == nil {
		l, from = fresh, c.after
	} else {
		p.oldProfile = c.before.profileOf(old)
	}
	if fresh != nil {
		p.now, p.newProfile = fresh.Header, c.after.profileOf(fresh)
	}
	p.question, p.about = l.Question, from.about(l)
	function, h := from.list.function(l.Question, p.about), c.header()
	p.subject = rules.Subject{Binary: h.Binary, SHA256: h.Target.SHA256, Function: function.Value, Address: function.Address, Operation: l.Operation}
	p.Case = report.Case{
		Group: c.label, Name: caseName(l.Question, function), Target: h.Target.SHA256, Operation: l.Operation, Parameters: l.Parameters,
		After: string(l.State), Function: cmp.Or(function.Address, function.Value), FunctionName: function.Value,
	}
	return p
}

// caseName is unique within a target.
func caseName(q transcript.Question, function result.Row) string {
	words := []string{q.Operation}
	if function.Value != "" && function.Address != "" {
		words = append(words, function.Value)
	}
	for name, value := range q.Parameters.Members() {
		if text := cmp.Or(value.Text(), value.String()); name == "procedure" || name == "address" {
			words = append(words, text)
		} else {
			words = append(words, name+"="+text)
		}
	}
	if q.State != transcript.Unedited {
		words = append(words, "after edits", string(q.State))
	}
	return strings.Join(words, " ")
}

func (p *pair) function() result.Row {
	return result.Row{Address: p.subject.Address, Value: p.subject.Function}
}

func (p *pair) sameDigest() bool {
	if p.after == nil || p.before.Refused() || p.after.Refused() { // these have no workflow profile
		return p.before.Header.Profile.Digest == p.now.Profile.Digest
	}
	return p.oldProfile.Digest == p.newProfile.Digest
}

// observedChange is the verdict for an observation that differs.
func (p *pair) observedChange() report.Verdict {
	if p.sameDigest() {
		return report.Drifted
	}
	return report.Changed
}

// judge gives the pair its verdict.
func (c *comparison) judge(p *pair) {
	switch {
	case p.before == nil:
		p.Verdict = report.Added
	case p.after == nil:
		c.judgeUnanswered(p)
	case p.after.Refused() && !p.before.Refused():
		refusal := cmp.Or(c.after.parse(p.after).Err, &fault.Error{})
		p.Verdict, p.Reason = report.Failed, fmt.Sprintf("%s: %s", refusal.Code, refusal.Message)
		if refusal.Details.Get("diagnostics", "remote_code").Text() == string(fault.NotFound) {
			p.Verdict = report.Missing
		}
	default:
		p.Differences = c.differences(p.before, p.after, p.subject)
		if !p.sameDigest() {
			p.Differences = slices.DeleteFunc(p.Differences, isNewCursor)
		}
		switch {
		case len(p.Differences) == 0:
			p.Verdict = report.Same
		case !compare.Observed(p.Differences):
			p.Verdict = report.Reworded
		default:
			p.Verdict = p.observedChange()
		}
	}
}

// judgeUnanswered calls a question missing unless its code belongs to a function still.
func (c *comparison) judgeUnanswered(p *pair) {
	p.Verdict, p.Reason = report.Missing, "the question has no answer now"
	switch function := p.subject.Address; {
	case c.before.list.lost(function, c.after.list):
		p.Reason = "the function has vanished"
		if holder := c.after.holderOf(function, c.before); holder.Address != "" {
			p.Verdict, p.Reason = p.observedChange(), fmt.Sprintf("the function has merged into %s at %s", holder.Name, holder.Address)
		}
	case p.Operation == ops.ResolveCallTargets && c.after.list.has(function):
		// A sweep asks about a function's first call alone.
		site, references := p.Parameters.Get("address").Text(), c.after.find(about(ops.ProcedureReferences, function))
		if references != nil && firstCall(c.after.parse(references).Result) != site && c.after.holders().At(site).Address != "" {
			p.Verdict, p.Reason = p.observedChange(), "this is no longer the function's first call"
		}
	}
}

// isNewCursor recognises a difference that says nothing once the digest has moved, since a cursor is made from it.
func isNewCursor(d report.Difference) bool {
	return d.Field == "result.next_cursor" && d.Old.IsString() && d.New.IsString()
}

func (c *comparison) differences(old, fresh *transcript.Line, subject rules.Subject) []report.Difference {
	if old.Size() == fresh.Size() && old.Same(fresh) {
		return nil
	}
	before, after, ignore := c.before.parse(old), c.after.parse(fresh), c.rules.Ignored(subject)
	if old.Refused() || fresh.Refused() {
		return compare.Errors(before.Err, after.Err, ignore)
	}
	return compare.Answers(before.Answer, after.Answer, ignore)
}
