package cdecl_test

import (
	"fmt"
	"log"

	"github.com/rea-conform/rea/core/annotations/cdecl"
)

func ExampleParsePrototype() {
	function, err := cdecl.ParsePrototype("long unsigned int hash(const char *text, struct seed *seed)")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("returns", function.Of.Name)
	for _, parameter := range function.Members {
		pointee := parameter.Type.Of
		fmt.Println(parameter.Name, "is a", parameter.Type.Form, "to the", pointee.Form, pointee.Name)
	}
	// Output:
	// returns unsigned long
	// text is a pointer to the primitive char
	// seed is a pointer to the struct seed
}
