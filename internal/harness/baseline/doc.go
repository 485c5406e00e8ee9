// Package baseline finds out which answers an upgrade changes.
//
// Record sweeps binaries into a folder of transcripts. Check asks a provider
// those questions again, Diff compares two sets of answers offline, and Accept
// takes the last check's answers into the baseline. MergeReports joins the
// reports of shards. docs/upgrades.md describes the verdicts and the files.
package baseline
