// Package conform runs the conformance suite, which is scripts that drive a real rea over its command line
// and MCP, and state what a correct one does.
//
// It is the Go form of `rea-conform run`. [Options] name the rea to test, the providers, and the scripts,
// which by default are the built-in ones. [Run] returns a report that package report can write in several
// forms, and [Test] makes each script a Go subtest. With the default provider, replay, no Ghidra is needed.
//
// A script that needs an operation which the provider lacks is skipped, with that reason. One that could not
// run is never a pass. docs/conformance.md lists the scripts, and says how to write more.
//
// To check a provider without building a rea around it, see package providertest.
package conform
