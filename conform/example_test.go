package conform_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"regexp"

	"github.com/rea-conform/rea/conform"
)

func ExampleRun() {
	rea, err := os.Executable() // this test program acts as rea; give the path of yours
	if err != nil {
		log.Fatal(err)
	}
	outcome, err := conform.Run(context.Background(), conform.Options{
		Rea:       rea,
		Providers: []string{"builtin"},
		Run:       regexp.MustCompile(`/op-procedure-(address|pseudo-code)$`),
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, c := range outcome.Cases {
		fmt.Println(c.Name, c.Verdict)
	}
	// Output:
	// op-procedure-address passed
	// op-procedure-pseudo-code skipped
}
