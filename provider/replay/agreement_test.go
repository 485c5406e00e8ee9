package replay_test

import (
	"cmp"
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/harness/baseline"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/ghidra"
	"github.com/rea-conform/rea/provider/quick"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

var (
	binaryFlag    = flag.String("binary", "", "compare replay with the live provider on this binary, and not on the fixtures")
	baselineFlag  = flag.String("baseline", "", "a folder in which to keep the sweep and the analysed program between runs")
	questionsFlag = flag.Int("questions", 300, "how many answers to compare for each binary")
	seedFlag      = flag.Uint64("seed", 1, "the seed of the random questions")
)

func TestReplayOfABaselineAgreesWithBuiltin(t *testing.T) {
	for _, path := range binaries(t, "ledger-x86_64", "ledger-x86_64-stripped", "ledger-arm64-O1", "ledger-x86_64.exe", "shapes-x86_64", "quirks-x86_64") {
		t.Run(filepath.Base(path), func(t *testing.T) { compareWithLive(t, builtin.New(), path) })
	}
}

func TestReplayOfABaselineAgreesWithGhidra(t *testing.T) {
	if os.Getenv("GHIDRA_INSTALL_DIR") == "" || testing.Short() {
		testenv.SkipLive(t, "it needs GHIDRA_INSTALL_DIR, and is not short")
	}
	kept, err := store.Open(func(name string) string {
		return map[string]string{"REA_CACHE_DIR": cmp.Or(*baselineFlag, t.TempDir())}[name]
	}, nil)
	testenv.Must(t, err)
	live := ghidra.New(ghidra.Options{Store: kept, Getenv: os.Getenv})
	for _, path := range binaries(t, "shapes-x86_64") {
		t.Run(filepath.Base(path), func(t *testing.T) { compareWithLive(t, live, path) })
		t.Run("quick-"+filepath.Base(path), func(t *testing.T) { compareWithLive(t, quick.New(live), path) })
	}
}

func binaries(t *testing.T, fixtures ...string) []string {
	if *binaryFlag != "" {
		return strings.Split(*binaryFlag, ",")
	}
	return testenv.Column(fixtures, func(name string) string { return testenv.Fixture(t, name) })
}

// sharing is a provider whose one analysis outlives its users, so that an engine imports a binary once.
type sharing struct {
	session.Provider
	session.Analysis
}

func (s sharing) Bind(target.Target) (session.Analysis, error) { return s, nil }
func (s sharing) Close() error                                 { return nil }

func compareWithLive(t *testing.T, provider session.Provider, path string) {
	binary, err := target.Open(path, target.Options{})
	testenv.Must(t, err)
	analysis, err := provider.Bind(binary)
	testenv.Must(t, err)
	t.Cleanup(func() { testenv.Must(t, analysis.Close()) })
	provider = sharing{provider, analysis}
	dir := filepath.Join(cmp.Or(*baselineFlag, t.TempDir()), analysis.Terms().Profile.Provider.ID+"-"+binary.Name())
	if _, err := os.Stat(dir); err != nil {
		_, err = baseline.Record(t.Context(), dir, baseline.RecordOptions{Provider: provider, Targets: []target.Target{binary}})
		testenv.Must(t, err)
	}
	live, err := tryOpen(t, provider, path)
	testenv.Must(t, err)
	played, err := tryOpen(t, playing(dir), path)
	testenv.Must(t, err)

	agent, answered, same := newAgent(t, live), map[string]int{}, map[string]int{}
	refused := 0
	for given := 0; given < *questionsFlag; {
		kind, request := agent.next()
		want, liveErr := live.Execute(t.Context(), request)
		got, err := played.Execute(t.Context(), request)
		switch asked := request.Operation + " " + request.Parameters.String(); {
		case err == nil && liveErr == nil && got.ID == want.ID:
			same[kind]++
		case err != nil && transcript.IsMiss(fault.From(err)):
			if liveErr == nil && testing.Verbose() {
				t.Logf("missed (%s) %.200s", kind, asked)
			}
		case err == nil && liveErr == nil:
			t.Errorf("%s\nreplayed %.600s\nlive     %.600s", asked, got.Result, want.Result)
		case err == nil || liveErr == nil || !canon.MustMarshal(fault.From(err)).Equal(canon.MustMarshal(fault.From(liveErr))):
			t.Errorf("%s\nreplayed the error %v\nlive               %v", asked, err, liveErr)
		}
		if liveErr == nil {
			answered[kind], given = answered[kind]+1, given+1
		} else if refused++; refused > 2**questionsFlag {
			t.Fatalf("the provider refuses most questions, the last with %v", liveErr)
		}
	}
	var all, hits int
	for _, kind := range slices.Sorted(maps.Keys(answered)) {
		t.Logf("%-18s %d of %d", kind, same[kind], answered[kind])
		all, hits = all+answered[kind], hits+same[kind]
	}
	if t.Logf("replay gave %d of the %d live ids; the provider refused %d questions", hits, all, refused); hits*100 < all*93 {
		t.Error("those are too few")
	}
}

// agent asks about what a binary holds, in every spelling that it can think of.
type agent struct {
	*rand.Rand
	t                       *testing.T
	live                    *session.Session
	functions, texts, names []result.Row
}

func newAgent(t *testing.T, live *session.Session) *agent {
	a := &agent{Rand: rand.New(rand.NewPCG(*seedFlag, 0)), t: t, live: live}
	for operation, into := range map[string]*[]result.Row{ops.ListProcedures: &a.functions, ops.ListStrings: &a.texts, ops.ListNames: &a.names} {
		testenv.Must(t, ask(t, live, session.Request{Operation: operation}).Result.Decode(into))
	}
	return a
}

func oneOf[T any](a *agent, choices ...T) T { return choices[a.IntN(len(choices))] }

func (a *agent) next() (kind string, request session.Request) {
	parameters := canon.Object{}
	switch kind = oneOf(a, "function", "function", "function", "function", "address", "uses", "filter", "search", "regex", "trace"); kind {
	case "function":
		request.Operation = oneOf(a, ops.AnalyzeFunction, ops.ProcedurePseudoCode, ops.ProcedureInfo, ops.ProcedureAssembly, ops.ReadFunctionInstructions,
			ops.ProcedureCallers, ops.ProcedureCallees, ops.ProcedureReferences, ops.ProcedureAddress, ops.InspectAPI)
		parameters["procedure"] = canon.Quote(a.spell(oneOf(a, a.functions...), true))
	case "address":
		request.Operation = oneOf(a, ops.AddressName, ops.ResolveContainingProcedure, ops.InspectInstruction, ops.AddressToFileOffset)
		row, anywhere := oneOf(a, a.functions...), request.Operation == ops.AddressName || request.Operation == ops.ResolveContainingProcedure
		if parameters["address"] = canon.Quote(a.spell(row, anywhere)); anywhere && a.IntN(2) == 0 {
			parameters["address"] = canon.Quote(a.spellAddress(oneOf(a, a.names...).Address, a.Uint64N(3)*a.Uint64N(40)))
		}
	case "uses":
		request.Operation = ops.Xrefs
		switch place := a.spell(oneOf(a, a.functions...), false); a.IntN(3) {
		case 0:
			request.Operation, parameters["name"] = ops.FindXrefsToName, canon.Quote(place)
		case 1:
			parameters["address"] = canon.Quote(place)
		default:
			parameters["address"] = canon.Quote(a.spell(result.Row{Address: oneOf(a, a.texts...).Address}, false))
		}
	case "filter":
		request.Operation = oneOf(a, ops.ListNames, ops.ListStrings)
		if row := oneOf(a, oneOf(a, a.names, a.texts)...); request.Operation == ops.ListNames && a.IntN(2) == 0 {
			parameters["name"] = canon.Quote(oneOf(a, oneOf(a, a.names...).Value, a.word()))
		} else {
			parameters["address"] = canon.Quote(a.spellAddress(row.Address, a.Uint64N(4)/3))
		}
	case "search":
		request.Operation, parameters["pattern"] = oneOf(a, ops.SearchStrings, ops.SearchProcedures), canon.Quote(a.word())
	case "regex":
		request.Operation, parameters["pattern"], parameters["mode"] = oneOf(a, ops.SearchStrings, ops.SearchProcedures), canon.Quote(a.regex()), canon.Quote("regex")
	case "trace":
		request.Operation, parameters["query"] = ops.TraceFeature, canon.Quote(a.word())
	}
	if (kind == "search" || kind == "regex" || kind == "trace") && a.IntN(3) == 0 {
		parameters["case_sensitive"] = canon.Value("true")
	}
	request.Parameters = canon.Join(parameters)
	return kind, request
}

// spell gives a row by its address, or by a name that it has or may have.
func (a *agent) spell(row result.Row, inside bool) string {
	var offset uint64
	if inside && a.IntN(4) == 0 {
		offset = a.Uint64N(32)
	}
	if row.Value == "" {
		at := slices.IndexFunc(a.names, func(name result.Row) bool { return name.Address == row.Address })
		if at < 0 {
			return a.spellAddress(row.Address, offset)
		}
		row = a.names[at]
	}
	if a.IntN(2) == 0 {
		return a.spellAddress(row.Address, offset)
	}
	short := row.Value[strings.LastIndex(row.Value, ":")+1:]
	label := oneOf(a, slices.DeleteFunc(slices.Clone(a.names), func(name result.Row) bool { return name.Address != row.Address })...).Value
	name := oneOf(a, row.Value, row.Value, label, short, short, short+"@plt", strings.TrimPrefix(short, "_"), strings.ToUpper(short))
	if offset > 0 {
		return fmt.Sprintf("%s+%#x", name, offset)
	}
	return name
}

func (a *agent) spellAddress(text string, offset uint64) string {
	address, _ := result.ParseAddress(text)
	if address.Offset += offset; address.Space != "" {
		return address.Space + fmt.Sprintf(oneOf(a, ":%#x", ":0x%08X"), address.Offset)
	}
	return fmt.Sprintf(oneOf(a, "%#x", "0x%08x", "0x%016x", "0X%X", "%x", "%08x", "ram:%#x", "0x0+%#x"), address.Offset)
}

// word is a piece of a string or of a function's name, in any case.
func (a *agent) word() string {
	letters := []rune(oneOf(a, oneOf(a, a.texts, a.texts, a.functions)...).Value + "e")
	start := a.IntN(max(1, len(letters)-5))
	word := string(letters[start:min(start+3+a.IntN(8), max(len(letters)-1, 1))])
	return oneOf(a, word, word, strings.ToUpper(word), strings.ToLower(word))
}

func (a *agent) regex() string {
	word := func() string { return regexp.QuoteMeta(a.word()) }
	wild := func() string {
		return oneOf(a, ".*", ".+", ".", `\s`, `\S+`, `\w+`, `\d{2,}`, "[a-f0-9]{4}", `[^%\n]*`, "[_.:-]?", `\b`, `\W`)
	}
	return oneOf(a, "^"+word(), word()+"$", word()+"|"+word(), "("+word()+"|"+word()+")"+wild(), word()+wild(), "^"+wild()+wild()+"$", "(?i)"+wild()+word(), wild()+"$|"+word())
}
