package provider_test

import (
	"fmt"

	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/provider"
	"github.com/rea-conform/rea/provider/replay"
)

// A factory makes its provider from what the command gives it.
func ExampleFactory() {
	factory := provider.Factory{
		ID:        replay.ID,
		OnRequest: true,
		Variables: []string{"ARCHIVE_DIR"},
		New: func(host provider.Host) session.Provider {
			return replay.New(replay.Options{Transcripts: []string{host.Getenv("ARCHIVE_DIR")}})
		},
	}

	settings := map[string]string{"ARCHIVE_DIR": "no/such/folder"}
	made := factory.New(provider.Host{Getenv: func(name string) string { return settings[name] }})
	for _, check := range made.Describe().Checks { // as `rea doctor` shows them
		fmt.Println(check.OK, check.Classification)
	}
	// Output: false config_drift
}
