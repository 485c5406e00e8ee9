package conformcli

import (
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/builtin"
)

// machOSpecialist is a provider that auto prefers for a Mach-O file, and that can analyse no other.
type machOSpecialist struct{ session.Provider }

func (machOSpecialist) Prefers(t target.Target) (string, bool) { return "", t.Format == target.MachO }

func (s machOSpecialist) Bind(t target.Target) (session.Analysis, error) {
	if t.Format != target.MachO {
		return nil, fault.New(fault.UnsupportedTarget, "It is not a Mach-O file.")
	}
	return s.Provider.Bind(t)
}

// recordWith sweeps one function of some fixtures, in a build where auto tries an extra provider and then a general one.
func recordWith(t *testing.T, extra func(provider.Host) session.Provider, fixtures ...string) (status int, output string) {
	t.Setenv("REA_ANALYSIS_PROVIDER", "")
	known, err := registry.With(provider.Factory{ID: "extra", New: extra}, provider.Factory{ID: "general", New: func(provider.Host) session.Provider { return builtin.New() }})
	testenv.Must(t, err)
	args := []string{"record", "-o", t.TempDir(), "--function", "total"}
	for _, name := range fixtures {
		args = append(args, testenv.Fixture(t, name))
	}
	var said strings.Builder
	status = execute(t.Context(), known, args, nil, &said, &said)
	return status, said.String()
}

func TestFirstBinaryDoesNotChooseASpecialistForTheOthers(t *testing.T) {
	specialist := func(provider.Host) session.Provider { return machOSpecialist{builtin.New()} }
	if status, output := recordWith(t, specialist, "ledger-arm64-O1", "ledger-x86_64"); status != 0 {
		t.Errorf("exit status %d:\n%s", status, output)
	}
}

func TestProvidersNoticeStaysText(t *testing.T) {
	_, output := recordWith(t, func(host provider.Host) session.Provider {
		host.Notice("a name\x1b[2J")
		return builtin.New()
	}, "ledger-arm64-O1")
	if !strings.Contains(output, `a name\x1b[2J`) {
		t.Errorf("it printed %q", output)
	}
}
