package builtin

import "github.com/rea-conform/rea/core/ops"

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
	functionSources  = "Functions come from symbols, entry points, unwind and function tables, calls and pointers; code that none of these leads to is not listed."
	stringScan       = "Strings are runs of printable text found by scanning the data, so some are chance bytes, and most under four characters are left out."
	nameSources      = "Names are the file's symbols, and names made up for functions and import slots; other addresses have none."
	regexSyntax      = "A regular expression has Go's RE2 syntax, which lacks backreferences and lookaround."
	noFixups         = "Bytes are as the file stores them: relocations are not applied."
	referenceSources = "References come from instruction operands, switch tables and pointers in data; an address that is computed at run time has none."
	assemblyText     = "Assembly is in the disassembler's own spelling; an instruction that it cannot name is shown as its bytes."
	noTypes          = "Parameters, return types and local variables are not recovered."
	knownCallsOnly   = "A call counts only if the file fixes its destination; a jump to another function's entry counts as a call."
	layoutUnchecked  = "The layout is the provider's reading of the headers, and nothing independent has checked it."
)

var dossierLimitations = []string{functionSources, referenceSources, knownCallsOnly, noTypes}

const (
	installGhidra = "Install Ghidra 12 (https://github.com/NationalSecurityAgency/ghidra/releases) and a JDK, and set GHIDRA_INSTALL_DIR."
	getGhidra     = installGhidra + " `rea doctor` checks the installation."
	noDecompiler  = "The built-in provider has no decompiler. " + installGhidra
	noEdits       = "it makes no edits. " + installGhidra
)

var unavailable = map[string]string{
	ops.ProcedurePseudoCode: "it has no decompiler. " + installGhidra,
	ops.InspectDataType:     "it recovers no types. " + installGhidra,
}
