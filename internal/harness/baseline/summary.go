package baseline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/internal/harness/rules"
)

// NeedsNewParameter is the advice for answers that drifted.
const NeedsNewParameter = "The profile needs a new parameter value: while its digest stays, old snapshots replay the old answers as exact."

// summarise applies the known differences to judged pairs, and makes them a report.
func summarise(command, subject string, comparisons []*comparison, r rules.Rules) *report.Report {
	out := &report.Report{Command: command, Subject: subject}
	used := make([]bool, len(r.Known))
	for _, c := range comparisons {
		for _, p := range c.pairs {
			for _, i := range p.excuse(r) {
				used[i] = true
			}
			out.Cases = append(out.Cases, p.Case)
			tallyProfiles(out, p)
		}
		out.Notes = slices.Concat(out.Notes, listed("Functions that appeared in "+c.label, c.appeared), listed("Functions that vanished from "+c.label, c.vanished), c.alterations())
	}
	if len(r.Ignore) > 0 {
		var fields []string
		for _, rule := range r.Ignore {
			fields = append(fields, rule.Field)
		}
		out.Notes = append(out.Notes, "The rules file ignores "+strings.Join(fields, ", ")+".")
	}
	for i, rule := range r.Known {
		if !used[i] {
			out.Notes = append(out.Notes, fmt.Sprintf("The rule known[%d] matched nothing in this run: %s", i, rule.Reason))
		}
	}
	if out.Summary()[report.Drifted] > 0 {
		out.Notes = append(out.Notes, NeedsNewParameter)
	}
	return out
}

// alterations names the derived recordings on either side, which must not pass for real ones.
func (c *comparison) alterations() (notes []string) {
	note := func(side string, e *entry) {
		if e == nil || e.header.Derived == "" {
			return
		}
		if text := fmt.Sprintf("Some %s answers about %s are from an altered recording: %s", side, c.label, e.header.Derived); !slices.Contains(notes, text) {
			notes = append(notes, text)
		}
	}
	for _, p := range c.pairs {
		note("old", p.before)
		note("new", p.after)
	}
	return notes
}

// excuse marks the pair if it is a known difference, and returns the rules that say so.
func (p *pair) excuse(r rules.Rules) []int {
	if len(r.Known) == 0 || !p.Verdict.Fails() {
		return nil
	}
	used := r.Excuse(p.subject, p.Case)
	var reasons []string
	for _, i := range used {
		reasons = append(reasons, r.Known[i].Reason)
		if r.Known[i].Verdict == report.Unstable {
			p.Verdict = report.Unstable
		}
	}
	p.Known = strings.Join(reasons, "; ")
	return used
}

func tallyProfiles(out *report.Report, p *pair) {
	if p.before == nil || p.now == nil {
		return
	}
	before, after := p.before.header.Profile, p.now.Profile
	if p.after != nil && before.Digest == after.Digest && !p.sameDigest() { // only the workflow's own profile moved
		before, after = *p.before.profile, *p.after.profile
	}
	at := slices.IndexFunc(out.Profiles, func(move report.ProfileMove) bool { return move.Old == before.Digest && move.New == after.Digest })
	if at < 0 {
		at, out.Profiles = len(out.Profiles), append(out.Profiles, report.ProfileMove{Old: before.Digest, New: after.Digest, Moved: profile.Diff(before, after)})
	}
	move := &out.Profiles[at]
	if len(move.Groups) == 0 || move.Groups[len(move.Groups)-1] != p.Group {
		move.Groups = append(move.Groups, p.Group)
	}
	if move.Old != move.New && p.before.cacheable() {
		move.Invalidated++
	}
	if p.after != nil && p.Verdict != report.Unstable {
		move.Compared++
		if p.Verdict.Fails() || compare.Observed(p.Differences) {
			move.AnswersChanged++
		}
	}
}

func listed(title string, functions []result.Row) []string {
	const most = 8
	if len(functions) == 0 {
		return nil
	}
	var names []string
	for _, f := range functions[:min(most, len(functions))] {
		names = append(names, f.Value+" at "+f.Address)
	}
	if len(functions) > most {
		names = append(names, fmt.Sprintf("and %d more", len(functions)-most))
	}
	return []string{title + ": " + strings.Join(names, ", ") + "."}
}
