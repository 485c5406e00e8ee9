// Package snapshot holds the exact-match answer cache, and the file that it is saved in.
//
// A [Query] is the four things that make a question: the binary, the provider's profile, the operation and
// its parameters. Its [QueryID] is a hash of these. A [Table] maps such ids to the records that answer them,
// and a session keeps one for each open binary.
//
// A [Snapshot] is a table in the form that users keep. One cannot exist unchecked: [Read] verifies every id
// in a file, and [Snapshot.Match] refuses a snapshot that was made for another binary or profile. A snapshot
// can answer on a machine that has neither the binary nor the engine.
//
// Most programs leave the files to a session, as the example does. [OpenShared] is for a file that several
// processes extend at once.
package snapshot
