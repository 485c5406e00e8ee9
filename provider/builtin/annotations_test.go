package builtin

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestAnnotatedNamesAndCommentsShowOnlyWhereTheyAreAskedFor(t *testing.T) {
	s := fixture(t, "ledger-x86_64")
	entry := s.answer(ops.ProcedureAddress, args{"procedure": "grade"}).Result.Text()
	under := func(entries, operation string, arguments args) (string, error) {
		set, _, err := annotations.Parse("rea-annotations 1\ntarget sha256:" + strings.Repeat("0", 64) + "\n" + entries)
		testenv.Must(t, err)
		answer, err := s.Call(t.Context(), session.Request{Operation: operation, Parameters: canon.MustMarshal(arguments), Annotations: set})
		return answer.Result.String(), err
	}
	entries := fmt.Sprintf("%s signature int letter(int score)\n%[1]s comment \"a\\nb\"\n", entry)
	for _, c := range []struct {
		operation string
		arguments args
		want      string
	}{
		{ops.AnalyzeFunction, args{"procedure": "letter"}, `"kind":"comment","text":"a\nb"`},
		{ops.AnalyzeFunction, args{"procedure": "grade_label"}, `"name":"letter"`},
		{ops.ListProcedures, args{}, `"value":"letter"`},
		{ops.ListNames, args{"name": "letter"}, `"source":"user_defined"`},
		{ops.AddressName, args{"address": entry}, `"letter"`},
	} {
		if got, err := under(entries, c.operation, c.arguments); !strings.Contains(got, c.want) {
			t.Errorf("%s lacks %s: %.300s, %v", c.operation, c.want, got, err)
		}
		if got, _ := under("", c.operation, c.arguments); strings.Contains(got, c.want) {
			t.Errorf("%s has %s without the annotations", c.operation, c.want)
		}
	}
	if _, err := under("0x5 name nowhere", ops.ListSegments, args{}); len(annotations.ProblemsOf(err)) != 1 {
		t.Errorf("an unmapped address gave %v", err)
	}
}
