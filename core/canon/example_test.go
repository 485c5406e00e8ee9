package canon_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/canon"
)

func Example() {
	value, err := canon.Parse([]byte(`{ "size": 1.0e2, "procedure": {"name": "\u006dain"} }`))
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(value)
	fmt.Println(value.Get("procedure", "name").Text())
	fmt.Println(value.With("size", nil))
	// Output:
	// {"procedure":{"name":"main"},"size":100}
	// main
	// {"procedure":{"name":"main"}}
}
