package livetest

import (
	"fmt"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

var (
	capturedAddress  = regexp.MustCompile(`0x1000[0-9a-f]{5}`)
	temporaryAddress = regexp.MustCompile(`unique:0x[0-9a-f]+`)
)

// renumbered names p-code temporaries in order of appearance. Their addresses come from the
// processor's compiled description, and move with any change to it.
func renumbered(text []byte) []byte {
	numbers := map[string]int{}
	return temporaryAddress.ReplaceAllFunc(text, func(address []byte) []byte {
		if numbers[string(address)] == 0 {
			numbers[string(address)] = len(numbers) + 1
		}
		return fmt.Append(nil, "unique:", numbers[string(address)])
	})
}

func TestDossierEqualsTheOneCapturedFromRea(t *testing.T) {
	t.Parallel()
	text, err := os.ReadFile(testenv.Shared(t, "capture", "06-function-percent-change.json"))
	testenv.Must(t, err)
	record, err := canon.Parse(text)
	testenv.Must(t, err)
	captured := canon.Value(renumbered(record.Get("normalized_result")))

	// Each address in the captured lines becomes a label.
	lines := strings.Join(decode[[]string](t, captured.Get("assembly")), "\n")
	source := ".globl _main, _percent_change\n.p2align 2\n_percent_change:\n" + capturedAddress.ReplaceAllString(lines, "L$0") +
		"\n_main:\nstp x29, x30, [sp, #-16]!\nbl _percent_change\nldp x29, x30, [sp], #16\nret\n"
	p := private(t, build(t, "captured.s", source, "-target", "arm64-apple-macos11"), target.Options{}, nil)
	live := p.answer(t, ops.AnalyzeFunction, named("_percent_change")).Result

	from, err := result.ParseAddress(live.Get("procedure", "address").Text())
	testenv.Must(t, err)
	to, err := result.ParseAddress(captured.Get("procedure", "address").Text())
	testenv.Must(t, err)
	moved := canon.Value(capturedAddress.ReplaceAllStringFunc(string(renumbered(live)), func(address string) string {
		return offset(t, address, int(to.Offset)-int(from.Offset))
	}))
	compared := []string{
		"procedure", "assembly", "basic_blocks", "comments", "callees", "outgoing_references", "unresolved_calls", "referenced_strings", "facet_availability",
	}
	if p.analysis.Terms().Profile.Provider.Version == record.Get("provider", "version").Text() { // each release has another decompiler
		compared = append(compared, "pseudocode", "native_api", "native_value_flow")
	}
	for _, member := range compared {
		t.Run(member, func(t *testing.T) { equal(t, withoutProse(moved.Get(member)), withoutProse(captured.Get(member))) })
	}
	members := func(v canon.Value) (keys []string) {
		for key := range v.Members() {
			keys = append(keys, key)
		}
		return keys
	}
	equal(t, members(live), members(captured))
}

func withoutProse(v canon.Value) canon.Value {
	if v.IsArray() {
		return canon.Join(canon.Array[canon.Value](testenv.Column(v.Elements(), withoutProse)))
	}
	for key, member := range v.Members() {
		if key == "limitations" || key == "detail" {
			member = canon.Null
		}
		v = v.With(key, withoutProse(member))
	}
	return v
}
