// Package replay records what a provider answers, and plays it back without that provider.
//
// [Record] wraps any provider, and adds each exchange to a transcript. [New] returns the provider that plays
// transcripts, or with none the built-in recordings of the fixtures. It answers under the recorded provider
// and profile, so every id equals the live one. That lets tests run where Ghidra is not installed.
//
// A question need not have been recorded as it is asked. If the recording decides the answer, as it does for
// another spelling of a function or for a search in a recorded list, that answer is given. Any other question
// is an error that names the nearest recorded one, unless [Options.OnMiss] names a live provider to ask.
//
// [Options.Faults] injects failures, to test what a caller does about them. Package transcript reads and
// writes the files, and docs/transcripts.md describes them.
package replay
