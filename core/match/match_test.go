package match

import (
	"fmt"
	"slices"
	"testing"
)

// model is a function as a test states it. Its references are to other models, or to variables by their addresses.
type model struct {
	name      string
	code      uint64
	size      int
	calls     []string
	variables []uint64
}

type models []model

func (m models) Name(function int) string { return m[function].name }
func (models) Listing(int) string         { return "" }
func (models) Data(uint64) []byte         { return nil }

func (m models) Details(function int) Details {
	return Details{Operations: slices.Repeat([]uint64{m[function].code}, m[function].size)}
}

func (m models) build() *Build {
	b, indexes := &Build{Reader: m}, map[string]int{}
	for i, f := range m {
		indexes[f.name] = i
	}
	for i, f := range m {
		function := Function{Address: uint64(0x1000 + 0x100*i), Code: f.code, Instructions: f.size}
		for _, callee := range f.calls {
			function.Refs = append(function.Refs, Ref{Kind: Callee, Target: uint64(indexes[callee])})
		}
		for _, address := range f.variables {
			function.Refs = append(function.Refs, Ref{Kind: Variable, Target: address})
		}
		b.Functions = append(b.Functions, function)
	}
	return b
}

// differences lists the rows that are not an unchanged pair of one name.
func differences(olds, news models) (found []string) {
	name := func(m models, function int) string {
		if function == none {
			return "-"
		}
		return m[function].name
	}
	for _, row := range Compare(olds.build(), news.build()).Rows {
		if older, newer := name(olds, row.Old), name(news, row.New); row.Status != Unchanged || older != newer {
			found = append(found, fmt.Sprint(older, " ", newer, " ", row.Status, row.Changes))
		}
	}
	return found
}

func TestComparing(t *testing.T) {
	program := models{
		{name: "main", code: 1, size: 40, calls: []string{"getA", "getB", "work"}},
		{name: "getA", code: 2, size: 2, variables: []uint64{0x9000}},
		{name: "getB", code: 2, size: 2, variables: []uint64{0x9004}},
		{name: "reset", code: 3, size: 20, calls: []string{"work"}, variables: []uint64{0x9000, 0x9004, 0x9008}},
		{name: "work", code: 4, size: 30},
		{name: "peek", code: 5, size: 20, calls: []string{"getA"}, variables: []uint64{0x9008}},
	}
	for name, c := range map[string]struct {
		edit func(models) models
		want []string
	}{
		"only moved":           {func(m models) models { return m }, nil},
		"another callee":       {func(m models) models { m[5].calls = []string{"work"}; return m }, []string{"peek peek changed[callee]"}},
		"another variable":     {func(m models) models { m[5].variables = []uint64{0x9004}; return m }, []string{"peek peek changed[data]"}},
		"written anew":         {func(m models) models { m[4].code = 6; return m }, []string{"work work changed[code]"}},
		"one goes, one comes":  {func(m models) models { m[5] = model{name: "fresh", code: 7, size: 20}; return m }, []string{"- fresh added[]", "peek - removed[]"}},
		"nothing of the other": {func(models) models { return nil }, []string{"main - removed[]", "getA - removed[]", "getB - removed[]", "reset - removed[]", "work - removed[]", "peek - removed[]"}},
	} {
		t.Run(name, func(t *testing.T) {
			news := c.edit(slices.Clone(program))
			slices.Reverse(news)
			for i := range news {
				news[i].variables = slices.Clone(news[i].variables)
				for j := range news[i].variables {
					news[i].variables[j] += 0x40
				}
			}
			if got := differences(program, news); !slices.Equal(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestALongChainOfEqualFunctionsIsFollowed(t *testing.T) {
	const length = 5000
	chain := models{{name: "0", code: 1, size: 40, calls: []string{"1"}}}
	for i := 1; i < length; i++ {
		chain = append(chain, model{name: fmt.Sprint(i), code: 2, size: 1, calls: []string{fmt.Sprint((i + 1) % length)}})
	}
	reversed := slices.Clone(chain)
	slices.Reverse(reversed)
	if got := differences(chain, reversed); got != nil {
		t.Errorf("%d differences, such as %s", len(got), got[0])
	}
}
