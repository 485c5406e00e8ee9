// Package transcripts embeds the recordings of fixtures/, which the replay provider serves by default.
package transcripts

import "embed"

// Files holds the recordings.
//
//go:embed *.jsonl
var Files embed.FS

// Kept holds recordings under older profiles, which are never made again.
//
//go:embed kept/*.jsonl
var Kept embed.FS
