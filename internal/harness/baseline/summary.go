package baseline

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// NeedsNewParameter is the advice for answers that drifted.
const NeedsNewParameter = "The profile needs a new parameter value: while its digest stays, old snapshots replay the old answers as exact."

const (
	adviceToAccept = "If the changes are right, take them with `rea-conform accept`."
	// unusedRule starts the one kind of note that holds for a whole run only if it holds for each shard.
	unusedRule = "The rule known["
)

// outcome is what the comparison of one target adds to a report.
type outcome struct {
	binary    *report.Binary
	profiles  []report.ProfileMove
	usedRules map[int]bool
	// altered names the derived recordings on either side, which must not pass for real ones.
	altered map[alteredSide]bool
}

type alteredSide struct{ side, how string }

func newOutcome(c *comparison) *outcome {
	binary := &report.Binary{Name: c.label, Target: c.header().Target.SHA256, OldFunctions: len(c.before.list.rows), NewFunctions: len(c.after.list.rows)}
	return &outcome{binary: binary, usedRules: map[int]bool{}, altered: map[alteredSide]bool{}}
}

// add applies the known differences to a judged pair, and makes it a case.
func (o *outcome) add(p *pair, r rules.Rules) {
	for _, i := range p.excuse(r) {
		o.usedRules[i] = true
	}
	note := func(side string, l *transcript.Line) {
		if l != nil && l.Header.Derived != "" {
			o.altered[alteredSide{side, l.Header.Derived}] = true
		}
	}
	note("old", p.before)
	note("new", p.after)
	o.tallyProfiles(p)
	o.binary.Add(p.Case)
}

// summarise makes a report of the outcomes, of which some may be nil.
func summarise(command, subject string, outcomes []*outcome, r rules.Rules) *report.Report {
	out := &report.Report{Command: command, Subject: subject}
	used := make([]bool, len(r.Known))
	for _, o := range outcomes {
		if o == nil || o.binary.Len() == 0 {
			continue
		}
		out.Binaries, out.Profiles = append(out.Binaries, o.binary), append(out.Profiles, o.profiles...)
		for i := range o.usedRules {
			used[i] = true
		}
		for a := range o.altered {
			out.Notes = append(out.Notes, fmt.Sprintf("Some %s answers about %s are from an altered recording: %s", a.side, o.binary.Name, a.how))
		}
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
			out.Notes = append(out.Notes, fmt.Sprintf("%s%d] matched nothing in this run: %s", unusedRule, i, rule.Reason))
		}
	}
	if out.Summary()[report.Drifted] > 0 {
		out.Notes = append(out.Notes, NeedsNewParameter)
	}
	arrange(out)
	return out
}

// arrange gives the profiles and the notes an order that does not depend on how the work was shared out.
func arrange(r *report.Report) {
	var moves []report.ProfileMove
	for _, p := range r.Profiles {
		if at := indexOfMove(moves, p.Old, p.New); at >= 0 {
			moves[at].Add(p)
		} else {
			moves = append(moves, p)
		}
	}
	r.Profiles = slices.SortedFunc(slices.Values(moves), func(a, b report.ProfileMove) int {
		return cmp.Or(slices.Compare(a.Groups, b.Groups), cmp.Compare(a.Old, b.Old), cmp.Compare(a.New, b.New))
	})
	r.Notes = slices.Compact(slices.Sorted(slices.Values(r.Notes)))
	if at := slices.Index(r.Notes, adviceToAccept); at >= 0 {
		r.Notes = append(slices.Delete(r.Notes, at, at+1), adviceToAccept)
	}
}

func indexOfMove(moves []report.ProfileMove, before, after string) int {
	return slices.IndexFunc(moves, func(move report.ProfileMove) bool { return move.Old == before && move.New == after })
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

func (o *outcome) tallyProfiles(p *pair) {
	if p.before == nil || p.now == nil {
		return
	}
	before, after := &p.before.Header.Profile, &p.now.Profile
	if before.Digest == after.Digest && !p.sameDigest() { // only the workflow's own profile moved
		before, after = p.oldProfile, p.newProfile
	}
	at := indexOfMove(o.profiles, before.Digest, after.Digest)
	if at < 0 {
		at = len(o.profiles)
		o.profiles = append(o.profiles, report.ProfileMove{Old: before.Digest, New: after.Digest, Moved: profile.Diff(*before, *after), Groups: []string{p.Group}})
	}
	move := &o.profiles[at]
	if move.Old != move.New && cacheable(p.before) {
		move.Invalidated++
	}
	if p.after != nil && p.Verdict != report.Unstable {
		move.Compared++
		if p.Verdict.Fails() || compare.Observed(p.Differences) {
			move.AnswersChanged++
		}
	}
}
