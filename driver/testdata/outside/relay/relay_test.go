package relay

import (
	"os"
	"regexp"
	"testing"

	"github.com/rea-conform/rea/conform"
	"github.com/rea-conform/rea/conform/capture"
	"github.com/rea-conform/rea/conform/providertest"
	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/provider"
)

// The manual names these too.
var _, _ = capture.Record, capture.Replay

var options = conform.Options{
	Rea: os.Getenv("RELAY_REA"), Providers: []string{Factory.ID}, Variables: Factory.Variables, Run: regexp.MustCompile("/query-id-by-hand$"),
}

func TestContract(t *testing.T) { providertest.Run(t, New(provider.Host{Getenv: os.Getenv})) }

func TestSuite(t *testing.T) { conform.Test(t, options) }

func TestReport(t *testing.T) {
	r, err := conform.Run(t.Context(), options)
	if err != nil || r.Status() != report.StatusPassed {
		t.Fatal(r, err)
	}
}
