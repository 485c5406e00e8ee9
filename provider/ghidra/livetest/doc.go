// Package livetest tests the Ghidra adapter's answers against a real Ghidra, and
// makes the recordings in testdata/transcripts. It has no code but its tests,
// which skip when no Ghidra is installed.
package livetest
