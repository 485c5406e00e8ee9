// Package ghidra answers questions about a binary through the user's own Ghidra.
//
// To use it, register [New] with a session. It finds Ghidra through GHIDRA_INSTALL_DIR, the PATH and the
// usual folders, and [Provider.Describe] says what it found. Opening a binary starts nothing. The first
// question that no cache answers starts java on a small embedded bridge, which imports a private copy of the
// binary, analyses it and then serves operations. Close the session to end that process.
//
// With the zero [Options], nothing about a binary outlives its session. With a Store, the analysed program is
// kept, so later sessions skip the analysis. With Workers too, Ghidra keeps running for later processes,
// until it has been idle for a while or [StopWorkers] ends it.
//
// [OnDemand] is the decompiler without the analysis, which package quick builds on. docs/ghidra.md describes
// the settings, and what the adapter adds to Ghidra's own analysis.
package ghidra
