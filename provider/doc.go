// Package provider says how a provider is offered to rea's commands, and what they give it.
//
// A provider is an analysis engine behind the contract session.Provider. A [Factory] gives it an id, and
// makes it from a [Host], which holds what one command allows: the cache folder, the settings, and a way to
// tell the user something. Package driver builds rea and rea-conform with your factories beside the shipped
// ones. To use a provider from Go alone, you need no factory.
//
// The shipped providers are in the folders below this one:
//
//   - ghidra analyses the whole binary with Ghidra.
//   - builtin needs nothing installed, and has no decompiler.
//   - quick joins builtin to Ghidra's decompiler, and so waits for no analysis.
//   - replay plays recordings of the others.
//
// Package serve helps to write another, and docs/providers.md is the guide.
package provider
