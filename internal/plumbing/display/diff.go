package display

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// LineDiff returns the hunks of a unified diff.
func LineDiff(before, after string) string {
	_, hunks, _ := strings.Cut(udiff.Unified("old", "new", before+"\n", after+"\n"), "+++ new\n")
	return hunks
}
