package annotations_test

import (
	"fmt"
	"log"
	"strings"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/result"
)

func Example() {
	subject := annotations.Subject{SHA256: strings.Repeat("ab", 32)}
	entry := result.Address{Offset: 0x101139}

	var none *annotations.Set
	set, err := none.Apply(annotations.Change{Facts: []annotations.Fact{
		{Key: annotations.Key{Address: entry, Kind: annotations.Signature}, Value: "int check(char *key)"},
		{Key: annotations.Key{Address: entry, Kind: annotations.Comment}, Value: "Returns 0 for a good key."},
	}})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("The function is named", set.NameAt(entry))
	fmt.Printf("%s", set.Format(subject))
	// Output:
	// The function is named check
	// rea-annotations 1
	// target sha256:abababababababababababababababababababababababababababababababab
	//
	// # 0x101139
	// 0x101139 signature int check(char *key)
	// 0x101139 comment Returns 0 for a good key.
}
