package registry_test

import (
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider"
)

func TestAFactoryThatCannotWorkIsRefused(t *testing.T) {
	named := func(id string) provider.Factory {
		return provider.Factory{ID: id, New: func(provider.Host) session.Provider { return nil }}
	}
	for want, extra := range map[string][]provider.Factory{
		`"ghidra" is taken`: {named("ghidra")},
		`"auto" is taken`:   {named("auto")},
		`"mine" is taken`:   {named("mine"), named("mine")},
		`"" is not made`:    {named("")},
		`"a,b" is not made`: {named("a,b")},
		`has no New`:        {{ID: "mine"}},
	} {
		if _, err := registry.With(extra...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAProviderMayKeepThingsOnlyWhenTheCommandDoes(t *testing.T) {
	var got provider.Host
	r, err := registry.With(provider.Factory{ID: "mine", New: func(host provider.Host) session.Provider { got = host; return nil }})
	testenv.Must(t, err)
	for _, c := range []struct {
		options        registry.Options
		store, workers bool
	}{
		{registry.Options{}, true, false},
		{registry.Options{Workers: true}, true, true},
		{registry.Options{Workers: true, Ephemeral: true}, false, false},
		{registry.Options{Workers: true, Record: "calls.jsonl"}, false, false},
	} {
		_, err := r.Config(c.options)
		testenv.Must(t, err)
		if (got.Store != nil) != c.store || got.Workers != c.workers || got.Notice == nil {
			t.Errorf("%+v gave %+v", c.options, got)
		}
	}
}
