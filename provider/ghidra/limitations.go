package ghidra

import "github.com/rea-conform/rea/core/evidence"

// This prose is hashed into Evidence ids. It says nothing of the host or of
// the store, so that one answer has one id everywhere.

const (
	resolvedCallsOnly     = "Only calls whose destination Ghidra resolved are counted; an indirect call may lead elsewhere."
	listingText           = "Instructions are spelled as Ghidra's listing spells them."
	notSource             = "Pseudocode is a reconstruction: it is not the source, and may not compile."
	definedStrings        = "The strings are the UTF-8, UTF-16 and UTF-32 text in the file's data. Text that is built at run time, packed, or in another encoding is not among them; search_bytes scans all memory."
	noSyntheticReferences = "References that Ghidra invents to mark entry points are left out."
	importsAndStubs       = "An import and each stub that leads to it are listed as separate functions."
	resolvedReferences    = "Only references whose target is known without running the program are seen. One whose address is computed may be missing."
	headerLayoutUnchecked = "Only a raw image's layout is verified. This file was laid out by Ghidra's loader for its format."
)

var generalLimitations = []string{
	"This is Ghidra's static analysis, which can miss or misread code. The program was not run.",
}

// These go inside results.
var (
	dossierLimitations       = []string{notSource, resolvedCallsOnly, importsAndStubs, noSyntheticReferences}
	boundaryLimitations      = []string{"Types, storage and the calling convention are the decompiler's inferences unless their confidence is high."}
	jumpTableLimitations     = []string{"A target without a case value was recovered, but no label could be tied to it."}
	unknownWithoutDecompiler = []string{"calling convention", "parameters", "return type", "jump tables"}
	valueFlowLimitations     = []string{
		"Links stay inside this function, and do not follow values through memory or calls.",
		"Ghidra sets is_dead on live operations too; block_membership says which are live.",
		"At most 3000 operations, 64 inputs for each and 12000 links in each list are kept.",
	}
	instructionLimitations = []string{"An operand's parts are listed, but not how they form a memory address.", noSyntheticReferences}
	dataTypeLimitations    = []string{"The layout is the one in Ghidra's analysis, which need not be the source's."}
	loadImageLimitations   = []string{"Entry registers are Ghidra's assumptions. Decoder mode flags that are zero are left out."}
)

// gaps says where the analysis of a program fell short.
type gaps struct {
	Crashed    []string `json:"crashed"`
	Unfinished []string `json:"unfinished"` // each skipped something that used up its limit
	Damage     []string `json:"damage"`     // why another analysis could differ
}

// notes go with every answer about the program.
func (g gaps) notes() []string {
	var sentences []string
	for _, name := range g.Crashed {
		sentences = append(sentences, `Ghidra's analysis step "`+name+`" crashed, so whatever it would have found may be missing.`)
	}
	for _, name := range g.Unfinished {
		sentences = append(sentences, `Ghidra's analysis step "`+name+`" skipped at least one function or name, which used up the limit on processor time or size.`)
	}
	sentences = asNotes(sentences)
	for _, reason := range g.Damage {
		sentences = append(sentences, evidence.DamagePrefix+"Ghidra's analysis may be incomplete: "+reason+".")
	}
	return sentences
}
