package baseline

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/testenv"
)

var lostWork = onInfo("_grade", func(_ int, answer *session.Answer) error {
	answer.Limitations = []string{evidence.DamagePrefix + "work was lost."}
	return nil
})

func TestDamagedAnswerStopsASweep(t *testing.T) {
	dir := t.TempDir()
	options := RecordOptions{Provider: &release{version: "1", alter: lostWork}, Targets: fixtures(t, ledger)}
	_, err := Record(t.Context(), dir, options)
	if mentions(t, err, "damaged and is not kept, because work was lost"); content(t, dir) != "" {
		t.Error("a baseline was written")
	}
	options.Provider = &release{version: "1"}
	_, err = Record(t.Context(), dir, options)
	if testenv.Must(t, err); content(t, dir) != content(t, recorded(t, options.Provider)) {
		t.Error("the resumed sweep differs from a clean one")
	}
}

func TestDamagedAnswerIsNeitherJudgedNorAccepted(t *testing.T) {
	dir := recorded(t, &release{version: "1"})
	before := content(t, dir)
	expect(t, checked(t, dir, &release{version: "2", alter: lostWork}), 2, "1 error")
	for _, options := range []AcceptOptions{{}, {Force: true}, {Binary: regexp.MustCompile("ledger")}} {
		_, err := Accept(t.Context(), dir, options)
		if mentions(t, err, "its answers were damaged"); content(t, dir) != before {
			t.Error("the baseline changed")
		}
	}
}

func TestErrorsInBaselinesAndReportsNameNoFolder(t *testing.T) {
	binary := testenv.Fixture(t, ledger)
	failing := func(code fault.Code) *release {
		return &release{version: "1", alter: onInfo("_grade", func(int, *session.Answer) error { return fault.New(code, "%s is odd.", binary) })}
	}
	dir := recorded(t, failing(fault.UnsupportedTarget))
	for kind, text := range map[string]string{"baseline": content(t, dir), "report": casesOf(checked(t, dir, failing(fault.ArtifactChanged)))[0].Reason} {
		if !strings.Contains(text, ledger+" is odd.") || strings.Contains(text, filepath.Dir(binary)) {
			t.Errorf("the %s lacks the error, or holds the folder", kind)
		}
	}
}
