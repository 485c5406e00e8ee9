package builtin

import (
	"fmt"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/builtin/internal/risc"
)

// The provenance of what the provider reports.
const (
	fromSections    = "builtin-section-table"
	fromFunctions   = "builtin-function-table"
	fromDisassembly = "builtin-disassembly"
)

var generalLimitations = []string{
	"The built-in provider reports what the file states and what plain disassembly shows; it does not run, emulate or decompile the code.",
}

const (
	functionSources = "Functions come from symbols, entry points, unwind and function tables, calls and pointers; code that none of these leads to is not listed."
	stringScan      = "The file's data was scanned for UTF-8, UTF-16 and UTF-32 text; a few strings are chance bytes. Text under four characters, and most Chinese, Japanese " +
		"or Korean UTF-16, counts only where code or a pointer addresses it. Text that is compressed, encrypted, in another encoding, or built by the code is not found."
	nameSources      = "Names are the file's symbols, and names made up for functions and import slots; other addresses have none."
	regexSyntax      = "A regular expression has Go's RE2 syntax, which lacks backreferences and lookaround."
	noFixups         = "Bytes are as the file stores them: relocations are not applied."
	referenceSources = "The instructions of all known functions, their switch tables and the pointers in data were searched for references. " +
		"An address that is computed at run time, or used only by another file or by code in no known function, has none."
	tableReach    = "Code that takes or indexes a table's address counts as using all its pointers. Without a sized symbol, the table's start is a guess."
	callerSources = "All known functions were searched for calls and tail calls, direct or through a linker stub or slot. " +
		"Calls through a pointer, from another file, or to a function that is looked up at run time are not found, and neither is an inlined copy."
	searchedNames   = "The names of all known functions were searched. A function whose symbol was stripped has a made-up name, and one that was inlined has none."
	importSources   = "Imports are those in the file's tables; what the program looks up at run time, or has linked into it, is not listed."
	exportSources   = "Exports are those in the file's tables, and their callers are only those in this file."
	strayReference  = "bytes at %s that no known path reaches seem to be code that refers to it."
	assemblyText    = "Assembly is in the disassembler's own spelling; an instruction that it cannot name is shown as its bytes."
	knownCallsOnly  = "A call counts only if the file fixes its destination; a jump to another function's entry, or into a part that was split off as cold, counts as a call."
	layoutUnchecked = "The layout is the provider's reading of the headers, and nothing independent has checked it."
)

const (
	scannedOnly = "On this processor, code is searched only in functions whose extent the file states, for direct calls, jumps and branches " +
		"and for addresses built by two instructions in a straight run; switch cases, and calls that reach a function through a stub, are not found."
	chanceAddresses = "In a file with a fixed address, a constant or a word of data that equals a mapped address counts as a reference."
)

// scanLimitations say what xrefs misses in code that is not disassembled.
var scanLimitations = map[risc.Arch][]string{
	risc.MIPS: {scannedOnly, chanceAddresses, "References through gp or the global offset table are not found; in position-independent code, that is nearly all data and most calls."},
	risc.PowerPC: {scannedOnly, chanceAddresses, "References through the TOC, the global offset table or a small-data register, and data references in position-independent code, are not found. " +
		"Where a function's name is that of a descriptor in .opd, calls refer to the code that the descriptor points to."},
	risc.RISCV: {scannedOnly, chanceAddresses, "References through gp are not found, and a load from the global offset table refers to the slot, not to what it holds."},
}

// NoTypes is the limitation of a dossier that a decompiler lifts.
const NoTypes = "Parameters, return types and local variables are not recovered."

var dossierLimitations = []string{functionSources, referenceSources, knownCallsOnly, NoTypes}

const (
	installGhidra = "Install Ghidra 12 (https://github.com/NationalSecurityAgency/ghidra/releases) and a JDK, and set GHIDRA_INSTALL_DIR."
	ghidraRemedy  = installGhidra + " `rea doctor` checks the installation."
	noDecompiler  = "The built-in provider has no decompiler. " + installGhidra
	noEdits       = "it makes no edits. " + installGhidra
)

// targetNotes go with every answer about a target.
func targetNotes(t target.Target) []string {
	if t.Handlers != nil {
		return []string{note("Thumb code is not disassembled, so the functions are only the handlers in the vector table. Ghidra finds those that they call.")}
	}
	return t.Damage.Notes
}

func note(format string, args ...any) string { return result.NotePrefix + fmt.Sprintf(format, args...) }
