// Package transcript reads and writes recordings of what a provider answered. docs/transcripts.md describes
// the format.
//
// A transcript is lines of JSON. A [Header] says which binary and profile the following lines are about. Each
// [Exchange] is a [Question] with its answer or its error. A question includes the [State] that earlier edits
// led to, so an edited answer never stands in for a plain one. The readers also take snapshot files, bundles,
// and captures of a command or an MCP conversation.
//
// Choose a way to read by the size of the file and what you need of it:
//
//   - [Entries] and [Writer] stream, so a file of any size takes the memory of one answer.
//   - [Load] and [Update] hold a whole [Set], indexed by question.
//   - An [Archive] finds, sorts and writes the answers of large files without holding them.
package transcript
