package conformcli

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/internal/engine"
)

func TestMain(m *testing.M) {
	engine.RunIfAsked()
	if filepath.Base(os.Args[0]) == "rea-conform" {
		os.Exit(Main())
	}
	m.Run()
}
