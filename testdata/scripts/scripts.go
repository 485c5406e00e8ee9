// Package scripts holds the conformance suite.
package scripts

import "embed"

// FS holds each script.
//
//go:embed *.txtar
var FS embed.FS
