package linediff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestManyEditsStayApart(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 10 {
		var before, after []string
		made := 0
		for i := range random.IntN(3000) {
			line := []string{"}", fmt.Sprint("line ", i)}[random.IntN(2)]
			switch before = append(before, line); random.IntN(20) {
			case 0:
				made++
			case 1:
				after, made = append(after, line, fmt.Sprint("new ", i)), made+1
			default:
				after = append(after, line)
			}
		}
		var rebuilt []string
		done, found := 0, 0
		for _, c := range Changes(before, after) {
			rebuilt = append(append(rebuilt, before[done:c.Start]...), after[c.ReplStart:c.ReplEnd]...)
			done, found = c.End, found+c.End-c.Start+c.ReplEnd-c.ReplStart
		}
		if !slices.Equal(append(rebuilt, before[done:]...), after) || found > made {
			t.Fatalf("%d edits were found for %d, or they do not give the new text", found, made)
		}
	}
}
