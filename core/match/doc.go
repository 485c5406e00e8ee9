// Package match pairs the functions of two builds of a program, and says which of them changed.
//
// It needs no symbols and knows no processor. A provider describes each binary as a [Build], in which no
// digest depends on an address, and [Compare] does the rest. Most programs get a [Comparison] from a
// session's Match method, which has both binaries described.
//
// Matching takes the surest evidence first: names, then equal code, then the calls, contents and position of
// what is left. Each [Row] states its [Method], and whether the pair is doubtful. Code that only moved is
// unchanged. The changed functions come first, with the likeliest fix on top.
//
// A [Locator] finds an address of the old build in the new one. docs/diff.md explains the matching and its
// limits.
package match
