package baseline

import (
	"bytes"
	"errors"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

func replacing(before, after string) alteration {
	return func(_ int, _ session.Request, answer *session.Answer) error {
		answer.Result = bytes.ReplaceAll(answer.Result, []byte(before), []byte(after))
		answer.Raw = bytes.ReplaceAll(answer.Raw, []byte(before), []byte(after))
		return nil
	}
}

func together(alterations ...alteration) alteration {
	return func(analysis int, request session.Request, answer *session.Answer) (err error) {
		for _, alter := range alterations {
			err = errors.Join(err, alter(analysis, request, answer))
		}
		return err
	}
}

// totalJoinsGrade gives the code of _total to the function in front of it.
var totalJoinsGrade = together(without("_total"), replacing(`{"end":"0x10000068f","start":"0x100000650"}`, `{"end":"0x1000006bf","start":"0x100000650"}`))

func TestCheckAndDiffSayWhatBecameOfAFunction(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		before, after alteration
		version       string
		verdict       report.Verdict // of the questions about _total
		rows          []string
	}{
		"merged":   {nil, totalJoinsGrade, "2", report.Changed, []string{"2 of 11 functions changed; it now has 10", "extent changed 1 _grade", "merged 1 _total into _grade", "consequences"}},
		"drifted":  {nil, totalJoinsGrade, "1", report.Drifted, []string{"drifted 2", "merged 1 _total into _grade"}},
		"vanished": {nil, without("_total"), "2", report.Missing, []string{"1 of 11 functions changed", "vanished 1 no function holds the code of _total"}},
		"split":    {totalJoinsGrade, nil, "2", report.Added, []string{"1 of 10 functions changed, 1 new", "split off 1 _total from _grade"}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			upgrade := &release{version: c.version, alter: c.after}
			dir, afresh := recorded(t, &release{version: "1", alter: c.before}), recorded(t, upgrade)
			offline, err := Diff(t.Context(), dir, afresh, DiffOptions{})
			testenv.Must(t, err)
			for _, r := range []*report.Report{offline, checked(t, dir, upgrade)} {
				text := strings.Join(strings.Fields(textOf(r)), " ")
				for _, row := range c.rows {
					if !strings.Contains(text, row) || strings.Contains(text, "other answers changed") || strings.Contains(text, "whole binary") {
						t.Errorf("%s lacks %q, or has not folded a consequence:\n%s", r.Command, row, textOf(r))
					}
				}
				for _, got := range r.All() {
					if got.FunctionName == "_total" && got.Verdict != c.verdict {
						t.Errorf("%s: %s is %s", r.Command, got.Name, got.Verdict)
					}
				}
			}
			_, err = Accept(t.Context(), dir, AcceptOptions{Force: c.verdict == report.Drifted})
			if testenv.Must(t, err); content(t, dir) != content(t, afresh) {
				t.Error("accepting does not give a fresh baseline")
			}
		})
	}
}

func TestRenamedFunctionIsOneChange(t *testing.T) {
	t.Parallel()
	r := checked(t, recorded(t, &release{version: "1"}), &release{version: "2", alter: replacing(`"_total"`, `"_total_sum"`)})
	if text := textOf(r); !strings.Contains(text, "1 of 11 functions changed") || !strings.Contains(text, "_total → _total_sum") {
		t.Error(text)
	}
}
