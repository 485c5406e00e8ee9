package session

import (
	"slices"
	"testing"

	"github.com/rea-conform/rea/core/target"
)

type specialist struct {
	*fake
	prefers bool
}

func (s specialist) Prefers(target.Target) (string, bool) { return "it is mine", s.prefers }

func TestAutoTakesASpecialistOnlyForItsTargets(t *testing.T) {
	for _, c := range []struct {
		provider specialist
		want     string
		notices  []string
	}{
		{specialist{&fake{}, true}, "special", []string{"it is mine"}},
		{specialist{&fake{}, false}, "fake", nil},
		{specialist{&fake{missing: true}, true}, "fake", nil},
	} {
		var notices []string
		s := openFake(t, Config{Notice: func(line string) { notices = append(notices, line) }, Providers: []Registration{{ID: "special", Provider: c.provider}}}, &fake{})
		if status, _ := s.Status(t.Context()); status.ProviderID != c.want || !slices.Equal(notices, c.notices) {
			t.Errorf("chose %s and said %q, want %s and %q", status.ProviderID, notices, c.want, c.notices)
		}
	}
}
