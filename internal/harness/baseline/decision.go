package baseline

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// decision is what an Accept does to one target.
type decision struct {
	fresh *answers
	// replaced holds the keys of the questions that get their fresh answer, or are dropped if they have none.
	replaced map[string]bool
	added    []transcript.Question
}

// stage writes each file that changes. It holds the decisions about no targets but those in the file at hand.
func (a *acceptance) stage(ctx context.Context, f folder) error {
	decisions := map[scope]*decision{}
	defer func() {
		for _, d := range decisions {
			_ = d.fresh.close()
		}
	}()
	paths, err := f.transcripts()
	if err != nil {
		return err
	}
	targets := slices.DeleteFunc(a.held.sorted(), func(l *listing) bool { return l.annotations != "" }) // which Check skips
	for _, file := range paths {
		var added []iter.Seq[*transcript.Line]
		changes := false
		inFile := slices.DeleteFunc(slices.Clone(targets), func(l *listing) bool { return !slices.Contains(l.files, file) })
		for _, l := range inFile {
			id := l.scope
			if file == l.files[0] { // which also takes the new questions
				d, err := a.decide(ctx, f, l)
				if err != nil {
					return err
				}
				decisions[id], added = d, append(added, d.addedLines)
			}
			changes = changes || len(decisions[id].replaced)+len(decisions[id].added) > 0
		}
		if changes && (a.Drift == 0 || a.Force) {
			changed, err := f.stage(ctx, file, func(old *transcript.Line) *transcript.Line {
				if d := decisions[scopeOf(old.Header)]; d != nil && d.replaced[old.Key()] {
					return d.fresh.find(old.Question)
				}
				return old
			}, added...)
			if err != nil {
				return err
			} else if changed {
				a.Files = append(a.Files, file)
			}
		}
		for _, l := range inFile {
			if id := l.scope; file == l.files[len(l.files)-1] {
				if err := decisions[id].fresh.close(); err != nil {
					return err
				}
				delete(decisions, id)
			}
		}
	}
	return nil
}

func (d *decision) addedLines(yield func(*transcript.Line) bool) {
	for _, q := range d.added {
		if l := d.fresh.find(q); l != nil && !yield(l) {
			return
		}
	}
}

// checked returns the cases and the new answers that the shards have for a target.
func (a *acceptance) checked(ctx context.Context, id target.Identity) (label string, cases []checkedCase, fresh *answers, err error) {
	var files []string
	for _, last := range a.checks {
		if at := slices.IndexFunc(last.Targets, func(t checkedTarget) bool { return t.Target == id }); at >= 0 {
			some, err := last.readCases(id)
			if err != nil {
				return "", nil, nil, err
			}
			label, cases, files = last.Targets[at].Label, append(cases, some...), append(files, last.file(id, compressedSuffix))
		}
	}
	slices.SortStableFunc(cases, func(x, y checkedCase) int { return x.question().Compare(y.question()) })
	fresh, err = readAnswers(ctx, scope{Identity: id}, files)
	return label, cases, fresh, err
}

// decide selects among the changes to one target.
func (a *acceptance) decide(ctx context.Context, f folder, l *listing) (*decision, error) {
	label, cases, fresh, err := a.checked(ctx, l.Identity)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), f.damagedCheck())
	}
	d := &decision{fresh: fresh, replaced: map[string]bool{}}
	if cases == nil {
		return d, nil
	}
	held, err := readAnswers(ctx, l.scope, l.files)
	if err == nil {
		err = cmp.Or(a.take(d, label, cases, held), held.close(), fresh.err())
	}
	if err != nil {
		_ = fresh.close()
		return nil, err
	}
	return d, nil
}

func (a *acceptance) take(d *decision, label string, cases []checkedCase, held *answers) error {
	var unchanged []checkedCase
	tookAny := false
	for _, c := range cases {
		old, now := held.find(c.question()), d.fresh.find(c.question())
		switch {
		case now == nil && !c.Unanswered:
			return checkAgain("The last check's answer to %s is lost.", c.question())
		case old == nil && now == nil, holds(old, now): // taken before
		case c.Verdict == report.Same, c.Verdict == report.Unstable && c.Known && c.Moved:
			unchanged = append(unchanged, c)
		case c.Verdict == report.Unstable, !a.selects(label, c), c.Verdict == report.Skipped && a.Verdicts == nil:
			a.Left[c.Verdict]++
		default:
			if c.Verdict.Fails() && !c.Moved {
				a.Drift++
				a.driftExample = cmp.Or(a.driftExample, fmt.Sprintf("%s of %s", c.question(), label))
			}
			tookAny = true
			if a.Taken[c.Verdict]++; old == nil {
				d.added = append(d.added, c.question())
			} else {
				d.replaced[c.question().Key()] = true
			}
		}
	}
	// What did not change goes along to the new profile.
	for _, c := range unchanged {
		if tookAny || a.selects(label, c) {
			a.Taken[c.Verdict]++
			d.replaced[c.question().Key()] = true
		}
	}
	return nil
}
