package ops_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
)

func ExampleOperation_Normalize() {
	op, _ := ops.Find(ops.ReadBytes)
	parameters, err := op.Normalize(canon.Value(`{"address":"0x401000"}`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(parameters)

	_, err = op.Normalize(canon.Value(`{"address":"0x401000","length":0}`))
	fmt.Println(fault.From(err).Code)
	// Output:
	// {"address":"0x401000","length":256}
	// invalid_request
}
