// Package transcripts embeds the recordings of fixtures/, which the replay provider serves by default.
package transcripts

import "embed"

// Files holds the recordings.
//
//go:embed *.jsonl
var Files embed.FS
