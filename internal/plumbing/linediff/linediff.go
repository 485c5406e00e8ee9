// Package linediff finds the lines in which two texts differ.
package linediff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

// Hunks returns the hunks of a unified diff.
func Hunks(before, after string) string {
	_, hunks, _ := strings.Cut(udiff.Unified("old", "new", before+"\n", after+"\n"), "+++ new\n")
	return hunks
}
