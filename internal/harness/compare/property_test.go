package compare_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// leaf is a scalar in a decoded answer.
type leaf struct {
	path  string
	value any
	set   func(any)
}

var identifier = regexp.MustCompile(`^[A-Za-z_]\w*$`)

func leaves(path string, value any, set func(any)) (found []leaf) {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			step := "." + name
			if !identifier.MatchString(name) {
				step = "[" + canon.Quote(name).String() + "]"
			}
			found = append(found, leaves(path+step, value[name], func(v any) { value[name] = v })...)
		}
	case []any:
		for i := range value {
			found = append(found, leaves(fmt.Sprintf("%s[%d]", path, i), value[i], func(v any) { value[i] = v })...)
		}
	default:
		found = []leaf{{path, value, set}}
	}
	return found
}

var (
	proseField = regexp.MustCompile(`\.(limitations|diagnostics)\[\d+\]$|\.(detail|reason)$`)
	listedLine = regexp.MustCompile(`^(.*\.(?:assembly|instructions))\[\d+\]$`)
	indexes    = regexp.MustCompile(`\[[^\]]*\]`)
)

func (l leaf) isProse() bool {
	text, _ := l.value.(string)
	return proseField.MatchString(l.path) && strings.Contains(text, " ") && !strings.Contains(text, result.NotePrefix) && !strings.Contains(text, "0x")
}

func (l leaf) changed() any {
	switch value := l.value.(type) {
	case string:
		return value + "7"
	case float64:
		return value + 1
	case bool:
		return !value
	}
	return "was null"
}

type decodedAnswer struct {
	Result      canon.Value `json:"result"`
	Limitations []string    `json:"limitations"`
	Coverage    canon.Value `json:"relationship_coverage"`
	Locations   canon.Value `json:"locations"`
}

// The answers are those of real Ghidra. Every field of every operation is changed
// at least once, and a seeded sample of the other places besides.
func TestAnyOneChangeIsReportedAtItsPath(t *testing.T) {
	random, seen, trials := rand.New(rand.NewPCG(4, 19)), map[string]bool{}, 0
	for entry, err := range transcript.Entries(nil, nil) {
		if err != nil {
			t.Fatal(err)
		}
		e := entry.Exchange
		if e == nil || e.Err != nil {
			continue
		}
		before := evidence.Answer{Result: e.Result, Limitations: e.Limitations, Coverage: e.Coverage, Locations: e.Locations}
		if found := compare.Answers(e.Answer, e.Answer, nil); found != nil {
			t.Fatalf("%s differs from itself: %v", e.Question, found)
		}
		var tree map[string]any
		if err := canon.MustMarshal(decodedAnswer{e.Result, e.Limitations, e.Coverage, e.Locations}).Decode(&tree); err != nil {
			t.Fatal(err)
		}
		all := leaves("$", tree, nil)
		for _, l := range all {
			field := e.Operation + indexes.ReplaceAllString(l.path, "[]")
			if seen[field] && random.IntN(len(all)) > 0 || l.path == "$.locations" {
				continue
			}
			seen[field], trials = true, trials+1
			l.set(l.changed())
			var after decodedAnswer
			if err := canon.MustMarshal(tree).Decode(&after); err != nil {
				t.Fatal(err)
			}
			l.set(l.value)
			if after.Locations.IsNull() {
				after.Locations = nil
			}
			found := compare.Answers(before, evidence.Answer{Result: after.Result, Limitations: after.Limitations, Coverage: after.Coverage, Locations: after.Locations}, nil)
			want := listedLine.ReplaceAllString(l.path, "$1")
			if len(found) != 1 || found[0].Path != want || (found[0].Kind == diff.Prose) != l.isProse() {
				t.Fatalf("%s: a change at %s (prose: %v) was reported as %+v", e.Question, l.path, l.isProse(), found)
			}
			if want != l.path && !strings.Contains(found[0].Lines, "\n+"+l.changed().(string)+"\n") {
				t.Fatalf("%s: the line diff lacks the line at %s:\n%s", e.Question, l.path, found[0].Lines)
			}
		}
	}
	if t.Logf("%d changes in %d fields", trials, len(seen)); len(seen) < 500 {
		t.Errorf("only %d fields were tried", len(seen))
	}
}

// Small alphabets make repeats, reorderings and near misses common.
func randomValue(random *rand.Rand, depth int) any {
	names := []string{"address", "id", "start", "value", "limitations", "assembly", "native_value_flow", "operations", "opcode", "a b"}
	switch kind := random.IntN(6); {
	case depth > 0 && kind < 2:
		object := map[string]any{}
		for range random.IntN(4) {
			object[names[random.IntN(len(names))]] = randomValue(random, depth-1)
		}
		return object
	case depth > 0 && kind < 5:
		list := make([]any, random.IntN(5))
		for i := range list {
			list[i] = randomValue(random, depth-1)
		}
		return list
	}
	scalars := []any{nil, true, 1, "", "\n", "a\n", "0x1", "0x1#1", "0x1#2", `"#\`, "iVar1", "iVar2"}
	return scalars[random.IntN(len(scalars))]
}

func disturb(random *rand.Rand, value any) any {
	switch value := value.(type) {
	case map[string]any:
		for _, name := range slices.Sorted(maps.Keys(value)) {
			value[name] = disturb(random, value[name])
		}
	case []any:
		if random.IntN(6) == 0 {
			random.Shuffle(len(value), func(i, j int) { value[i], value[j] = value[j], value[i] })
		}
		for i := range value {
			value[i] = disturb(random, value[i])
		}
	}
	if random.IntN(25) == 0 {
		return randomValue(random, 1)
	}
	return value
}

func TestValuesDifferExactlyWhenADifferenceIsReported(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 7))
	for range 10_000 {
		tree := randomValue(random, 4)
		before := canon.MustMarshal(tree)
		after := canon.MustMarshal(disturb(random, tree))
		found := compare.Values(before, after)
		if before.Equal(after) != (found == nil) || slices.ContainsFunc(found, func(d diff.Difference) bool { return d.Old == nil && d.New == nil && d.Lines == "" }) {
			t.Fatalf("%s\n%s\ngave %+v", before, after, found)
		}
	}
}
