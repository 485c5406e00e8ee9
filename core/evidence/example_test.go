package evidence_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
)

func Example() {
	record := evidence.Seal(evidence.Record{
		Provider:   profile.Provider{ID: "notes", Name: "Notes", Version: "1"},
		Operation:  "procedure_address",
		Parameters: canon.Value(`{"procedure":"main"}`),
		Answer:     evidence.Answer{Result: canon.Quote("0x1139")},
		Confidence: evidence.Observed,
	})
	text := canon.Join(record)

	read, err := evidence.Parse(text)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(read.Result, "has the same id:", read.ID == record.ID)

	_, err = evidence.Parse(text.With("normalized_result", canon.Quote("0x2000")))
	fmt.Println("An altered record is refused:", err != nil)
	// Output:
	// "0x1139" has the same id: true
	// An altered record is refused: true
}
