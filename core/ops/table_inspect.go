package ops

import (
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
)

// InspectAPI is the name of [InspectAPIOp].
const InspectAPI = "inspect_native_api"

// InspectAPIOp is the row of inspect_native_api.
var InspectAPIOp = define[FunctionParams, any](inspectTopic, Operation{
	Name:  InspectAPI,
	Parts: []string{AnalyzeFunction}, Revision: 1,
	Summary: "Show a function's recovered parameters, return type and jump tables",
	Use:     "Use it to call or reimplement a function. Each parameter comes with its register or stack slot, and with how sure its type is.",
	Example: exampleProcedure,
})

// InspectInstruction is the name of [InspectInstructionOp].
const InspectInstruction = "inspect_native_instruction"

// InspectInstructionOp is the row of inspect_native_instruction.
var InspectInstructionOp = define[AddressParams, result.Instruction](inspectTopic, Operation{
	Name:    InspectInstruction,
	Summary: "Decode one instruction: bytes, operands, flow and references",
	Use:     "Use it to verify one instruction. If no instruction starts at the address, the result's status says so.",
	Example: exampleAddress,
	Expect:  `"status":"decoded"`,
	Sweep:   []Question{{About: EachFunction}},
})

// ResolveCallTargets is the name of [ResolveCallTargetsOp].
const ResolveCallTargets = "resolve_native_call_targets"

// ResolveCallTargetsOp is the row of resolve_native_call_targets.
var ResolveCallTargetsOp = define[AddressParams, result.CallTargets](inspectTopic, Operation{
	Name:    ResolveCallTargets,
	Summary: "Say where one call instruction goes",
	Use:     "Use it on an indirect call, to see whether its target is known.",
	Example: `{"address":"0x10000073c"}`,
	Expect:  `"call_site":"0x1000`,
	Sweep:   []Question{{About: EachFirstCall}},
})

// InspectDataType is the name of [InspectDataTypeOp].
const InspectDataType = "inspect_native_data_type"

// InspectDataTypeOp is the row of inspect_native_data_type.
var InspectDataTypeOp = define[DataTypeParams, result.DataType](inspectTopic, Operation{
	Name:    InspectDataType,
	Summary: "Show the layout of a data type",
	Use:     "Use it for the fields of a struct or the members of an enum. Give either type or address.",
	Example: `{"address":"0x100000000"}`,
	Expect:  `"status"`,
	Sweep:   []Question{{About: Binary, With: `{"type":"/byte"}`}},
})

// DataTypeParams choose a type by its name, or by data that has it.
type DataTypeParams struct {
	Type    string `json:"type,omitzero" help:"Name of a type, or its path, such as /int"`
	Address string `json:"address,omitzero" place:"address" help:"Address of a variable or other data that has the type"`
	DocumentParams
}

func (p DataTypeParams) check() *fault.Issue {
	if (p.Type == "") == (p.Address == "") {
		return new(fault.InvalidValue.Issue("", "Give exactly one of the arguments type and address."))
	}
	return nil
}
