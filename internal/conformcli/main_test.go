package conformcli

import (
	"testing"

	"github.com/rea-conform/rea/internal/engine"
)

func TestMain(m *testing.M) {
	engine.RunIfAsked()
	m.Run()
}
