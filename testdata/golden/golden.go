// Package golden holds the output that the conformance scripts expect.
package golden

import "embed"

// FS holds each golden file.
//
//go:embed *.golden
var FS embed.FS
