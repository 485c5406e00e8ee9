package providertest

import (
	"bytes"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// Facts that the fixture's own bytes state.
const (
	entry    = "0x100000638" // of _percent_change
	function = `"_percent_change"`
)

// expectations give each read's Go type, and text that a right answer to its example holds.
var expectations = map[string]struct {
	shape func(canon.Value) error
	holds string
}{
	ops.AnalyzeFunction:            {shape[result.Dossier], entry + ": "},
	ops.ProcedurePseudoCode:        {shape[string], "percent_change"},
	ops.SearchStrings:              {shape[[]result.Row], `"total: %d\n"`},
	ops.SearchProcedures:           {shape[[]result.Row], `"_grade_label"`},
	ops.Xrefs:                      {shape[[]string], `"0x1000`},
	ops.ListProcedures:             {shape[[]result.ProcedureRow], function},
	ops.ListStrings:                {shape[[]result.StringRow], `"excellent"`},
	ops.ListNames:                  {shape[[]result.NameRow], function},
	ops.ListImports:                {shape[[]result.LinkageRow], `"value":"_puts"`},
	ops.ListExports:                {shape[[]result.LinkageRow], function},
	ops.FindUses:                   {shape[result.Uses], `"target_address":"` + entry + `"`},
	ops.ListSegments:               {shape[[]result.Segment], `"executable":true`},
	ops.ListDocuments:              {shape[[]string], `"`},
	ops.ReadInventorySummary:       {shape[result.InventorySummary], `"executable":true`},
	ops.ProcedureInfo:              {shape[result.ProcedureInfo], `"entrypoint":"` + entry + `"`},
	ops.ProcedureAssembly:          {shape[string], entry + ": "},
	ops.ReadFunctionInstructions:   {shape[result.FunctionInstructions], entry + ": "},
	ops.ProcedureCallers:           {shape[[]string], `"0x1000`},
	ops.ProcedureCallees:           {shape[[]string], entry},
	ops.ProcedureReferences:        {shape[result.ProcedureReferences], `"direction":"outgoing"`},
	ops.ProcedureAddress:           {shape[string], entry},
	ops.ResolveContainingProcedure: {shape[result.Containment], function},
	ops.AddressName:                {shape[string], function},
	ops.InspectInstruction:         {shape[result.Instruction], `"status":"decoded"`},
	ops.ResolveCallTargets:         {shape[result.CallTargets], `"call_site":"0x1000`},
	ops.InspectDataType:            {shape[result.DataType], `"status"`},
	ops.ReadBytes:                  {shape[result.Bytes], `"bytes_hex":"cffaedfe`},
	ops.SearchBytes:                {shape[result.ByteSearch], function},
	ops.AddressToFileOffset:        {shape[result.FileOffset], `"file_offset":1592`},
	ops.InspectLoadImage:           {shape[result.LoadImage], `"mappings":[{`},
}

// shape demands exactly the members that T writes.
func shape[T any](v canon.Value) error {
	var typed T
	if err := v.Decode(&typed); err != nil {
		return err
	}
	if !canon.MustMarshal(typed).Equal(v) {
		return fmt.Errorf("it has more or fewer members than %T", typed)
	}
	return nil
}

func (s *subject) wellFormed(operation string) error {
	answer, err := s.example(operation)
	if err != nil {
		return err
	}
	for _, part := range []canon.Value{answer.Result, answer.Raw, answer.Coverage, answer.Locations} {
		if parsed, err := canon.Parse(part.OrNull()); err != nil || !parsed.Equal(part.OrNull()) {
			return fmt.Errorf("the answer is not canonical JSON; make it with canon.Marshal: %.200s", part)
		}
	}
	expected := expectations[operation]
	if err := errors.Join(expected.shape(answer.Result), checkAddresses(answer.Result, ""), checkOrder(answer.Result)); err != nil {
		return fmt.Errorf("the result is malformed: %w\n%.500s", err, answer.Result)
	}
	whole := canon.MustMarshal(answer)
	switch {
	case !strings.Contains(answer.Result.String(), expected.holds):
		return fmt.Errorf("the result lacks %s\n%.500s", expected.holds, answer.Result)
	case bytes.Contains(whole, []byte(s.target.Name())) || bytes.Contains(whole, []byte(filepath.Base(filepath.Dir(s.folder)))):
		return errors.New("the answer holds the target's name or path, which would enter the Evidence id")
	case slices.Contains(answer.Limitations, evidence.ReplaySentence):
		return errors.New("only the session may say that an answer is a replay")
	}
	return nil
}

// checkAddresses demands the printed form of every member that is named as an address.
func checkAddresses(v canon.Value, name string) error {
	var errs []error
	for member, value := range v.Members() {
		errs = append(errs, checkAddresses(value, member))
	}
	for _, element := range v.Elements() {
		errs = append(errs, checkAddresses(element, name))
	}
	if v.IsString() && (strings.HasSuffix(name, "address") || name == "start" || name == "end") {
		if address, err := result.ParseAddress(v.Text()); err != nil || address.String() != v.Text() {
			return fmt.Errorf("%s is %s, not 0x and lowercase hex without padding", name, v)
		}
	}
	if i := slices.IndexFunc(errs, func(err error) bool { return err != nil }); i >= 0 {
		return errs[i]
	}
	return nil
}

// checkOrder demands address order of a list of rows or addresses.
func checkOrder(list canon.Value) error {
	var addresses []string
	for _, row := range list.Elements() {
		if address := row.Text() + row.Get("address").Text(); result.IsExplicitAddress(address) {
			addresses = append(addresses, address)
		}
	}
	if !slices.IsSortedFunc(addresses, result.CompareAddresses) {
		return errors.New("it is not in address order")
	}
	return nil
}
