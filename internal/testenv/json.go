package testenv

import (
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// ReadJSON returns the content of a JSON file.
func ReadJSON(t testing.TB, path string) canon.Value {
	t.Helper()
	text, err := userfile.ReadText(path)
	Must(t, err)
	value, err := canon.Parse(text)
	if err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return value
}
