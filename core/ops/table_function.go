package ops

import (
	"github.com/rea-conform/rea/core/result"
)

// ProcedureInfo is the name of [ProcedureInfoOp].
const ProcedureInfo = "procedure_info"

// ProcedureInfoOp is the row of procedure_info.
var ProcedureInfoOp = define[ProcedureParams, result.ProcedureInfo](functionTopic, Operation{
	Name:    ProcedureInfo,
	Summary: "Show a function's signature, size, address ranges and local variables",
	Use:     "Use it for facts about a function without decompiling it.",
	Example: exampleProcedure,
	Expect:  `"entrypoint":"` + exampleEntry + `"`,
	Sweep:   []Question{{About: EachFunction}},
})

// ProcedureAssembly is the name of [ProcedureAssemblyOp].
const ProcedureAssembly = "procedure_assembly"

// ProcedureAssemblyOp is the row of procedure_assembly.
var ProcedureAssemblyOp = define[ProcedureParams, string](functionTopic, Operation{
	Name:    ProcedureAssembly,
	Summary: "Disassemble one function into a single string",
	Use:     "Use it when pseudocode is missing or in doubt.",
	Example: exampleProcedure,
	Expect:  exampleEntry + ": ",
	Sweep:   []Question{{About: EachFunction}},
})

// ReadFunctionInstructions is the name of [ReadFunctionInstructionsOp].
const ReadFunctionInstructions = "read_function_instructions"

// ReadFunctionInstructionsOp is the row of read_function_instructions.
var ReadFunctionInstructionsOp = define[ProcedureParams, result.FunctionInstructions](functionTopic, Operation{
	Name: ReadFunctionInstructions, Commands: []string{"instructions"}, Group: CommonGroup,
	Summary: "Disassemble one function, line by line",
	Use:     "Use it to get the instructions together with the function's name and address ranges.",
	Example: exampleProcedure,
	Expect:  exampleEntry + ": ",
	Sweep:   []Question{{About: EachFunction}},
})

// ProcedureCallers is the name of [ProcedureCallersOp].
const ProcedureCallers = "procedure_callers"

// ProcedureCallersOp is the row of procedure_callers.
var ProcedureCallersOp = define[ProcedureParams, []string](functionTopic, Operation{
	Name: ProcedureCallers, Short: "callers", Group: MainGroup, Lists: true,
	Summary: "List the functions that call a function",
	Use:     "It gives the entry address of each direct caller. relationship_coverage says whether some may be missing.",
	Example: exampleProcedure,
	Expect:  `"0x1000`,
	Sweep:   []Question{{About: EachFunction}},
})

// ProcedureCallees is the name of [ProcedureCalleesOp].
const ProcedureCallees = "procedure_callees"

// ProcedureCalleesOp is the row of procedure_callees.
var ProcedureCalleesOp = define[ProcedureParams, []string](functionTopic, Operation{
	Name: ProcedureCallees, Short: "callees", Group: CommonGroup, Lists: true,
	Summary: "List the functions that a function calls",
	Use:     "It gives the entry address of each direct callee. relationship_coverage says whether some may be missing.",
	Example: `{"procedure":"_main"}`,
	Expect:  exampleEntry,
	Sweep:   []Question{{About: EachFunction}},
})

// ProcedureReferences is the name of [ProcedureReferencesOp].
const ProcedureReferences = "procedure_references"

// ProcedureReferencesOp is the row of procedure_references.
var ProcedureReferencesOp = define[ReferencesParams, result.ProcedureReferences](functionTopic, Operation{
	Name:    ProcedureReferences,
	Summary: "List the references from or to a function, with the kind of each",
	Use:     "Use it to tell calls from jumps, reads and writes.",
	Example: exampleProcedure,
	Expect:  `"direction":"outgoing"`,
	Sweep:   []Question{{About: EachFunction}, {About: EachFunction, With: `{"direction":"incoming"}`}},
})

// ReferencesParams choose a function, and the references from it or to it.
type ReferencesParams struct {
	FunctionParams
	Direction string `json:"direction" enum:"outgoing,incoming" default:"outgoing" help:"References from the function, or to it"`
	DocumentParams
}

// ProcedureAddress is the name of [ProcedureAddressOp].
const ProcedureAddress = "procedure_address"

// ProcedureAddressOp is the row of procedure_address.
var ProcedureAddressOp = define[ProcedureParams, string](functionTopic, Operation{
	Name:    ProcedureAddress,
	Summary: "Give a function's entry address",
	Use:     "Use it to turn a name into an address for the tools that take only addresses.",
	Example: exampleProcedure,
	Expect:  exampleEntry,
	Sweep:   []Question{{About: EachFunction}},
})

// ResolveContainingProcedure is the name of [ResolveContainingProcedureOp].
const ResolveContainingProcedure = "resolve_containing_procedure"

// ResolveContainingProcedureOp is the row of resolve_containing_procedure.
var ResolveContainingProcedureOp = define[AddressParams, result.Containment](functionTopic, Operation{
	Name:    ResolveContainingProcedure,
	Summary: "Find the function that contains an address",
	Use:     "Use it on the result of xrefs, or on an address from a crash.",
	Example: exampleAddress,
	Expect:  exampleName,
	Sweep:   []Question{{About: EachFunction}},
})

// AddressName is the name of [AddressNameOp].
const AddressName = "address_name"

// AddressNameOp is the row of address_name.
var AddressNameOp = define[AddressNameParams, *string](functionTopic, Operation{
	Name:    AddressName,
	Summary: "Give the name at an address",
	Use:     "Use it to label an address. It gives the main name there, or null if there is none.",
	Example: exampleAddress,
	Expect:  exampleName,
	Sweep:   []Question{{About: EachFunction}},
})

// AddressNameParams choose an address, which is the cursor's if it is empty.
type AddressNameParams struct {
	Address string `json:"address,omitzero" place:"address" cursor:"true" help:"Address, such as 0x401000"`
	DocumentParams
}
