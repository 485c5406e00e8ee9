// Package builtin is the provider that needs nothing installed.
//
// It reports what an ELF, Mach-O or PE file states and what plain disassembly shows: functions, strings,
// imports, calls and references. It disassembles x86, x86-64 and arm64. It has no decompiler and makes no
// edits, but it shows the names and comments of an annotations file. docs/builtin.md says how it finds
// things, and what it misses.
//
// To use it, register [New] with a session. The file is read at the first question, and no further than the
// questions need.
//
// # For other providers
//
// The rest of the package lets a provider build on this one's reading. [ReadOutline] gives the functions,
// strings and references that Ghidra's analysis is completed with. A [Reading] answers questions, and its
// [Atlas] describes memory to a decompiler that does not load the file itself. [SurveyOf] reads only the
// headers, to help choose a provider.
package builtin
