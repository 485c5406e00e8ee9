package mcpserver

import (
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/mcpclient"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
)

const promisedLimit = 40_000

// text makes a call, and returns the JSON in the reply's text, which may be no longer than limit.
func (c *client) text(limit int, tool string, arguments canon.Value) canon.Value {
	c.Helper()
	c.call(tool, arguments.String())
	text := c.reply().Get("result", "content").Elements()[0].Get("text").Text()
	reply, err := canon.Parse([]byte(text))
	if err != nil || len(text) > limit {
		c.Fatalf("%s %.200s gives %d bytes: %v", tool, arguments, len(text), err)
	}
	return reply
}

// whole follows a compact reply through its parts and its pages, and counts the calls.
func (c *client) whole(tool string, arguments canon.Value) (reply canon.Value, calls int) {
	c.Helper()
	ask := func(tool string, arguments canon.Value) canon.Value {
		calls++
		return c.text(promisedLimit, tool, arguments)
	}
	var rows canon.Array[canon.Value]
	for {
		reply, err := mcpclient.ReadParts(ask(tool, arguments), func(cursor string) canon.Value {
			return ask(readPart, canon.Join(canon.Object{"cursor": canon.Quote(cursor)}))
		})
		testenv.Must(c, err)
		if reply.Get("total") == nil {
			return reply, calls
		}
		if rows = append(rows, reply.Get("result").Elements()...); reply.Get("next_offset") == nil {
			return reply.With("total", nil).With("result", canon.Join(rows)), calls
		}
		arguments = arguments.With("offset", reply.Get("next_offset"))
	}
}

func TestNoCompactReplyIsOverTheLimit(t *testing.T) {
	if testing.Short() {
		t.Skip("it analyses a large program twice")
	}
	root, err := exec.Command("go", "env", "GOROOT").Output()
	testenv.Must(t, err)
	program, err := exec.LookPath(filepath.Join(strings.TrimSpace(string(root)), "bin", "gofmt"))
	testenv.Must(t, err)
	compact, plain := startWith(t, builtin.New(), Options{Compact: true}), startWith(t, builtin.New(), Options{MaxResponseBytes: 1 << 30})
	open := canon.Join(canon.Object{"path": canon.Quote(program)})
	for _, c := range []*client{compact, plain} {
		c.greet("2025-06-18")
		c.text(promisedLimit, "open_binary", open)
	}
	const long, popular = "go/printer.(*printer).expr1", "runtime.newobject"
	entry := compact.text(promisedLimit, "procedure_address", canon.Value(`{"procedure":"`+popular+`"}`)).Get("result")
	dossier := func(name string) canon.Value {
		arguments := canon.Value(`{"procedure":"` + name + `"}`)
		plain.text(1<<30, "analyze_function", arguments)
		return compact.text(promisedLimit, "analyze_function", arguments).Get("evidence_id")
	}
	// A tool's example is changed to ask for much. A new tool needs no line here if its arguments have these names.
	large := map[string]canon.Value{
		"procedure": canon.Quote(long), "address": entry, "name": canon.Quote(popular), "start": canon.Quote("main.main"), "goal": nil,
		"query": canon.Quote("error"), "pattern": canon.Quote("e"), "length": canon.Value("65536"), "addresses": canon.MustMarshal([]string{long, popular}),
		"left": dossier(long), "right": dossier(popular), "path": canon.Quote(filepath.Join(t.TempDir(), "bundle.json")),
	}
	particular := map[string]string{
		"open_binary": open.String(), "search_bytes": `{"pattern":"00 00","limit":1000}`, "get_call_graph": `{"address":"main.main"}`,
		"get_evidence_bundle": `{"detail":"full","filters":{"evidence_id":` + large["left"].String() + `}}`,
	}
	refused := map[string]bool{}
	compact.send(`{"jsonrpc":"2.0","id":"list","method":"tools/list"}`)
	split := 0
	for _, tool := range compact.reply().Get("result", "tools").Elements() {
		name, arguments := tool.Get("name").Text(), tool.Get("inputSchema", "examples").Elements()[0]
		for argument := range arguments.Members() {
			if value, known := large[argument]; known {
				arguments = arguments.With(argument, value)
			}
		}
		if particular[name] != "" {
			arguments = canon.Value(particular[name])
		}
		if name == readPart { // which whole calls
			continue
		}
		if name == "close_binary" { // which the other tools must not follow
			defer compact.whole(name, arguments)
			continue
		}
		joined, calls := compact.whole(name, arguments)
		if refused[name] = joined.Get("error") != nil; calls == 1 {
			continue
		}
		split++
		if tool.Get("inputSchema", "properties", "view") != nil {
			arguments = arguments.With("view", canon.Quote(view.Brief))
		}
		want := plain.text(1<<30, name, arguments).Get("result")
		if name == "xrefs" { // outside a page, so many places are not all named
			want, joined = canon.MustMarshal(len(want.Elements())), joined.With("result", canon.MustMarshal(len(joined.Get("result").Elements())))
		}
		if t.Logf("%s: %d bytes in %d replies", name, len(joined), calls); !joined.Get("result").Equal(want) {
			t.Errorf("the %d replies of %s join to %d bytes, which are not the whole's %d", calls, name, len(joined.Get("result")), len(want))
		}
	}
	for _, name := range []string{"procedure_references", "get_call_graph", "trace_feature", "read_bytes", "get_evidence_bundle", "xrefs"} {
		if refused[name] {
			t.Errorf("%s was refused, so its size is untested", name)
		}
	}
	if split < 12 {
		t.Errorf("only %d tools had much to say", split)
	}
}

// randomValue has about size bytes, in any shape.
func randomValue(random *rand.Rand, size int) canon.Node {
	pieces := []string{"a", "\n", `\`, `\n`, `"`, "ö", "\u202e", "\U000e0041", "😀", "\x00", "/~"}[:1+random.IntN(11)]
	text := func(size int) string {
		var text strings.Builder
		for text.Len() < size {
			text.WriteString(pieces[random.IntN(len(pieces))])
		}
		return text.String()
	}
	count := 1 + random.IntN([]int{2, 6, 300}[random.IntN(3)])
	switch kind := random.IntN(5); {
	case size < 4:
		return canon.Value([]string{"null", "12", "[]", "{}", `""`}[kind])
	case kind == 0 || size < 50:
		return canon.Quote(text(size))
	case kind < 3:
		var rows canon.Array[canon.Node]
		for range count {
			rows = append(rows, randomValue(random, random.IntN(1+2*size/count)))
		}
		return rows
	}
	members := canon.Object{}
	for i := range count {
		members[fmt.Sprint(text(random.IntN(4)), i)] = randomValue(random, random.IntN(1+2*size/count))
	}
	return members
}

func joinParts(t *testing.T, reply canon.Value) canon.Value {
	held := new(longReplies).hold(display.EscapeJSON(reply))
	number := 0
	next := func(string) canon.Value {
		number++
		text := held.part(number)
		part, err := canon.Parse(text)
		if err != nil || len(text) > promisedLimit {
			t.Fatalf("part %d has %d bytes: %v", number, len(text), err)
		}
		return part
	}
	joined, err := mcpclient.ReadParts(next(""), next)
	testenv.Must(t, err)
	if most := 2 + len(display.EscapeJSON(reply))/(promisedLimit/4); number > most {
		t.Errorf("%d bytes take %d parts", len(reply), number)
	}
	return joined
}

func TestPartsOfAnyValueFitAndJoin(t *testing.T) {
	seeds := uint64(100)
	if testing.Short() {
		seeds = 5
	}
	for seed := range seeds {
		reply := canon.Join(canon.Object{"result": randomValue(rand.New(rand.NewPCG(seed, 0)), 100_000)})
		if !joinParts(t, reply).Equal(reply) {
			t.Errorf("seed %d: the parts do not join to the whole", seed)
		}
	}
}

func TestReplyWithAnEnormousMemberNameComesAsText(t *testing.T) {
	reply := canon.Join(canon.Object{"result": canon.Object{strings.Repeat("n", 2*promisedLimit): canon.Null}})
	if joined := joinParts(t, reply); joined.Get("json").Text() != reply.String() {
		t.Errorf("%.200s", joined)
	}
}

func TestOnlyTheRepliesLastUsedAreHeld(t *testing.T) {
	var long longReplies
	half := make(canon.Value, maxHeldBytes/2)
	first, second := long.hold(half), long.hold(half)
	long.find(first.id)
	third := long.hold(half)
	if long.find(second.id) != nil || long.find(first.id) != first || long.find(third.id) != third {
		t.Error("the reply that was unused for longest should go, and no other")
	}
}
