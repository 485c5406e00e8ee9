package result_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
)

func Example() {
	answer := canon.Value(`[{"address":"EXTERNAL:0x1","value":"puts"},{"address":"0x101139","value":"main"}]`)
	var rows []result.Row
	if err := answer.Decode(&rows); err != nil {
		log.Fatal(err)
	}
	for _, row := range rows {
		address, err := result.ParseAddress(row.Address)
		if err != nil {
			log.Fatal(err)
		}
		fmt.Println(row.Value, "is imported:", address.Space == result.ExternalSpace)
	}
	// Output:
	// puts is imported: true
	// main is imported: false
}
