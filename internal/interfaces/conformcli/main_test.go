package conformcli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/registry"
)

func TestMain(m *testing.M) {
	engine.RunIfAsked(cli.Main, registry.Registry{})
	if filepath.Base(os.Args[0]) == "rea-conform" {
		os.Exit(Main(registry.Registry{}))
	}
	m.Run()
}
