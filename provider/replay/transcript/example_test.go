package transcript_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func ExampleLoad() {
	set, err := transcript.Load([]string{"../../../testdata/transcripts/ledger-arm64-O1.jsonl"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	question := transcript.Question{Operation: ops.ProcedureAddress, Parameters: canon.MustMarshal(ops.FunctionParams{Procedure: "_percent_change"})}
	for _, section := range set.Sections() {
		if exchange := section.Find(question); exchange != nil {
			fmt.Println(section.Profile.Provider.Name, "answered", exchange.Result, "about", section.Binary)
		}
	}
	// Output: Ghidra answered "0x100000638" about ledger-arm64-O1
}
