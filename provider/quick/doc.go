// Package quick is the provider ghidra-quick, which gives pseudocode from a binary of any size in seconds.
//
// It joins two providers. The built-in one answers about lists, names and references, with no JVM. Ghidra's
// decompiler works on one function at a time, from what the built-in one has read, and analyses nothing else.
// Its answers are therefore its own, under a profile of its own.
//
// To use it, give [New] the provider ghidra, whose installation and store it shares, and register the result
// with a session. Registered before ghidra, it is chosen automatically only for the binaries that
// [Provider.Prefers]. docs/quick.md says which those are, and how the pseudocode compares.
package quick
