// Package profile names who made an answer, and under which contracts.
//
// A [Profile] lists everything, apart from the binary and the question, that can change an answer: the engine
// and its version, its options, and a version for each behaviour of the adapter. Its digest is a promise that
// the same question about the same bytes always has the same answer, and the cache replays on that promise
// alone. So a provider must change a parameter whenever its answers change.
//
// [New] makes a profile, and [Parse] reads one and verifies its digest. [Diff] says in what two profiles
// differ, which explains why an old answer was not replayed.
package profile
