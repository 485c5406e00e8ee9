// Package driver builds the commands rea and rea-conform, with providers of your own beside the shipped ones.
//
// You need no fork. In a module of your own, write one program that calls [Rea] and one that calls [Conform],
// and pass each your provider.Factory. Both then have every command and MCP tool, and your rea-conform runs
// the conformance suite against your provider.
//
// When the user names no provider, yours are preferred in the order given, unless they are OnRequest or not
// installed. docs/providers.md is the guide to writing one, and testdata/outside is a whole module of this
// kind.
package driver
