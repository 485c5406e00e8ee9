package driver

import (
	"fmt"
	"os"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/interfaces/conformcli"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider"
)

// Rea runs rea with the process's arguments, streams and signals, and returns its exit status.
func Rea(extra ...provider.Factory) int { return run("rea", cli.Main, extra) }

// Conform does the same for rea-conform. The rea that it tests by default has the extra providers too:
// the suite starts this program again under the name rea, so the program itself needs another name.
func Conform(extra ...provider.Factory) int { return run("rea-conform", conformcli.Main, extra) }

func run(name string, main func(registry.Registry) int, extra []provider.Factory) int {
	providers, err := registry.With(extra...)
	if err != nil {
		fmt.Fprintf(os.Stderr, "%s was built wrongly: %v\n", name, err)
		return report.StatusCouldNotRun
	}
	return main(providers)
}
