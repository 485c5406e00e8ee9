package transcript_test

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"
	"golang.org/x/text/encoding/unicode"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
	"github.com/rea-conform/rea/testdata/transcripts"
)

// version1 uses every member of a header and an exchange. It must load in every release, so never edit it.
const version1 = `{"format":"rea-transcript","version":1}
{"binary":"app","derived":"written for this test","facts":{"available_architectures":["x86_64"],"executable_role":"","managed":false},"profile":{"digest":"eb9e05451a3fa7e0bea713bcf2c0b4060a210891350cbea9b6b1434f0130adb5","parameters":{},"provider":{"id":"toy","name":"Toy","version":"1"}},"target":{"architecture":"x86_64","format":"elf","kind":"executable","sha256":"a172cedcae47474b615c54d510a5d84a8dea3032e958587430b413538be3f333"},"traits":{"admits_source":false,"cursor":false,"operations":{"set_address_name":{"effects":["mutates_artifact"]}},"several_documents":false}}
{"ask":{"operation":"binary_overview","parameters":{}},"raw":null,"result":{"count":1},"workflow":{"digest":"eb9e05451a3fa7e0bea713bcf2c0b4060a210891350cbea9b6b1434f0130adb5","parameters":{},"provider":{"id":"toy","name":"Toy","version":"1"}}}
{"for":"procedure_pseudo_code","limitations":["It is a toy."]}
{"ask":{"operation":"procedure_pseudo_code","parameters":{"procedure":"f"}},"coverage":{"status":"complete"},"locations":[{"kind":"address"}],"notes":["Observed: it is empty."],"result":"void f() {}","wrapper":{"limitations":[]}}
{"ask":{"operation":"procedure_pseudo_code","parameters":{"procedure":"g"}},"error":{"category":"invalid_input","code":"invalid_request","message":"No g.","remediation":{"action":"Ask for f."},"retryable":true}}
{"ask":{"operation":"set_address_name","parameters":{"address":"0x10","name":"a"}},"result":true}
{"after":"1-2f55d50626f3a3ba","ask":{"operation":"procedure_pseudo_code","parameters":{"procedure":"a"}},"result":"void a() {}"}
`

// counted is version1 with the optional count, which a file that is written whole has.
var counted = `{"exchanges":5,` + version1[1:]

func TestVersion1LoadsWhole(t *testing.T) {
	section := load(t, file(t, version1)).Sections()[0]
	f := section.Find(decompiled("f", "").Question)
	if got := fmt.Sprint(f.Raw, f.Limitations); got != `{"limitations":[],"value":"void f() {}"} [It is a toy. Observed: it is empty.]` {
		t.Errorf("got %s", got)
	}
	after := decompiled("a", "").Question
	if after.State = renamed("a").Next(); section.Find(after) == nil {
		t.Errorf("nothing is recorded in the state %s", after.State)
	}
	for _, stored := range []string{version1, counted} {
		if got := written(t, load(t, file(t, stored))); got != counted {
			t.Errorf("it was written back as\n%s", got)
		}
	}
}

func TestLostOrRepeatedLinesAreRefused(t *testing.T) {
	lines := slices.Collect(strings.Lines(counted))
	cut, repeated := strings.Join(lines[:len(lines)-1], ""), counted+lines[len(lines)-1]
	for content, phrase := range map[string]string{
		cut:            ":1: it was written with 5 exchanges, and now has 4",
		repeated:       ":1: it was written with 5 exchanges, and now has 6",
		lines[0]:       "now has 0",
		cut + repeated: "now has 4",
		version1 + cut: ":9: it was written with 5",
	} {
		wantRefusal(t, file(t, content), fault.IntegrityMismatch, phrase)
		if err := transcript.CheckWritable(file(t, content)); !fault.Is(err, fault.IntegrityMismatch) {
			t.Errorf("adding to the file would hide its loss: %v", err)
		}
	}
	for _, whole := range []string{counted + version1 + counted, indented(counted)} {
		load(t, file(t, whole))
		_, err := transcript.Load([]string{file(t, whole)}, func(*transcript.Header) bool { return false })
		testenv.Must(t, err)
	}
}

func TestAddingToAFileStatesItsNewCount(t *testing.T) {
	for _, stored := range []string{version1, counted} {
		path := file(t, stored)
		testenv.Must(t, transcript.Update(path, func(set *transcript.Set) error { return set.Sections()[0].Add(decompiled("h", "code")) }))
		if got := testenv.Content(t, path); !strings.HasPrefix(got, `{"exchanges":6,`) || written(t, load(t, path)) != got {
			t.Errorf("the file is\n%s", got)
		}
	}
}

func indented(text string) (out string) {
	for line := range strings.Lines(text) {
		out += string(canon.Value(strings.TrimSpace(line)).Indent()) + "\n"
	}
	return out
}

func TestFilesAsPeopleSaveThemLoadTheSame(t *testing.T) {
	clean := text(t, header("other"), decompiled("x", "y")) + text(t, header("app"), decompiled("f", "{ \"é😀\\\" [\n"), decompiled("g", strings.Repeat("long ", 20_000)))
	utf16 := func(order unicode.Endianness, text string) string {
		encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
		testenv.Must(t, err)
		return encoded
	}
	crlf := strings.ReplaceAll(indented(clean), "\n", "\r\n")
	onlyApp := func(h *transcript.Header) bool { return h.Binary == "app" }
	for name, saved := range map[string]string{
		"CRLF": strings.ReplaceAll(clean, "\n", "\r\n"), "byte order mark": "\ufeff" + clean, "indented": indented(clean),
		"PowerShell": utf16(unicode.LittleEndian, crlf), "big-endian": utf16(unicode.BigEndian, clean),
		"blank lines": "\n" + strings.ReplaceAll(clean, "\n", " \n\n"), "no last newline": strings.TrimSpace(clean),
		"keys reordered": strings.ReplaceAll(clean, `"format":"rea-transcript","version":1`, `"version": 1.0, "format": "rea-transcript"`),
	} {
		for _, filter := range []transcript.Filter{nil, onlyApp} {
			want, _ := transcript.Load([]string{file(t, clean)}, filter)
			got, err := transcript.Load([]string{file(t, saved)}, filter)
			if err != nil || written(t, got) != written(t, want) {
				t.Errorf("%s: it does not load the same: %v", name, err)
			}
		}
	}
}

func TestCompressedTranscriptIsReadButNeverWritten(t *testing.T) {
	clean, folder := counted, t.TempDir()
	encoder, err := zstd.NewWriter(nil)
	testenv.Must(t, err)
	path, packed := filepath.Join(folder, "app.jsonl.zst"), encoder.EncodeAll([]byte(clean), nil)
	testenv.Must(t, os.WriteFile(path, packed, 0o600))
	if got := written(t, load(t, folder)); got != clean {
		t.Errorf("got\n%s", got)
	}
	if err := transcript.CheckWritable(path); !fault.Is(err, fault.InvalidRequest) {
		t.Errorf("adding to it gave %v", err)
	}
	testenv.Must(t, os.WriteFile(path, packed[:len(packed)-9], 0o600))
	wantRefusal(t, folder, fault.ExecutionFailure, "unexpected EOF")
}

func TestDamageIsRefusedWithItsLine(t *testing.T) {
	const ask = `{"ask":{"operation":"xrefs","parameters":{}}`
	start := text(t, header("app"))
	for content, phrase := range map[string]string{
		start + ask: ":3:",
		start + ask + "\n" + ask + `,"result":1}`:      ":3:",
		start + "<<<<<<< HEAD":                         ":3:",
		start + ask + "}":                              "either a result or an error",
		start + ask + `,"result":1,"result":2}`:        "duplicate",
		start + ask + `,"result":1,"reslut":2}`:        `"reslut" is unknown`,
		start + ask + `,"result":1,"after":"x"}`:       "after:",
		start + ask + `,"result":1,"locations":1}`:     "locations",
		start + ask + `,"error":{}}`:                   "needs a code",
		start + ask + ",\"result\":\"\xff\"}":          "UTF-8",
		strings.Replace(start, `"Toy"`, `"Other"`, 1):  "hash to",
		strings.Replace(start, `:1}`, `:"1"}`, 1):      "version",
		strings.SplitN(start, "\n", 2)[1]:              "format and version is missing",
		strings.SplitAfter(start, "\n")[0] + ask + `}`: "before any header",
		start + ask + `,"result":` + nested(300) + `}`: "nested more than 200",
		start + strings.Repeat("[\n", 1_000_000):       ":3:",
	} {
		wantRefusal(t, file(t, content), fault.IntegrityMismatch, phrase)
	}
	load(t, file(t, start+ask+`,"result":`+nested(canon.MaxDepth-1)+`}`))
}

func nested(depth int) string { return strings.Repeat("[", depth) + strings.Repeat("]", depth) }

func TestUnusableFilesNameTheirCause(t *testing.T) {
	wantRefusal(t, file(t, `{"format":"rea-transcript","version":2}`+"\nanything"), fault.CapabilityUnavailable, "version 2")
	wantRefusal(t, file(t, `{"format":"rea-capture","version":7}`), fault.CapabilityUnavailable, "version 7")
	wantRefusal(t, file(t, "\x7fELF\x02\x01"), fault.InvalidRequest, "holds no JSON")
	wantRefusal(t, filepath.Join(t.TempDir(), "absent"), fault.InvalidRequest, "absent")
	if runtime.GOOS != "windows" { // where a sparse file takes no room
		huge := file(t, "")
		testenv.Must(t, os.Truncate(huge, userfile.MaxBytes+1))
		wantRefusal(t, huge, fault.ResourceConstraint, "4 GiB")
	}
}

func TestTraitsOfOneProfileMustAgree(t *testing.T) {
	older, newer, live := header("app"), header("app"), header("app")
	newer.Traits.Operations["xrefs"] = newer.Traits.Operations["procedure_pseudo_code"]
	if got := load(t, file(t, text(t, older)+text(t, newer))).Sections()[0].Traits.Operations; len(got) != 2 {
		t.Errorf("an added operation was not merged: %v", got)
	}
	live.Traits.SeveralDocuments = true
	wantRefusal(t, file(t, text(t, older)+text(t, live)), fault.IntegrityMismatch, "several_documents")
}

func randomValue(random *rand.Rand, depth int) canon.Value {
	switch kind := random.IntN(6); {
	case kind == 0 && depth > 0:
		return canon.Join(canon.Array[canon.Value]{randomValue(random, depth-1), randomValue(random, depth-1)})
	case kind < 3 && depth > 0:
		return canon.Join(canon.Object{"value": randomValue(random, depth-1), "ask": randomValue(random, depth-1)})
	}
	return []canon.Value{canon.Null, canon.Value("1.5"), canon.Value("{}"), canon.Quote("}\n\\\""), canon.Quote("\u2028é\x00")}[random.IntN(5)]
}

func randomExchange(random *rand.Rand, n int) *transcript.Exchange {
	e := decompiled(fmt.Sprint(n), "")
	e.Result, e.Limitations = randomValue(random, 3), nil
	e.Raw = []canon.Value{nil, e.Result, randomValue(random, 2), canon.Join(canon.Object{"value": e.Result, "more": randomValue(random, 1)})}[random.IntN(4)]
	for range random.IntN(4) {
		e.Limitations = append(e.Limitations, []string{"A.", "B.", result.NotePrefix + "C."}[random.IntN(3)])
	}
	for range random.IntN(3) {
		e.State = transcript.Question{State: e.State, Operation: "edit"}.Next()
	}
	return e
}

func TestEveryAnswerKeepsItsIdInAnyOrder(t *testing.T) {
	h := header("app")
	for seed := range uint64(50) {
		random := rand.New(rand.NewPCG(seed, 0))
		var exchanges []*transcript.Exchange
		for n := range 20 {
			exchanges = append(exchanges, randomExchange(random, n))
		}
		first := written(t, load(t, file(t, text(t, h, exchanges...))))
		random.Shuffle(len(exchanges), func(i, j int) { exchanges[i], exchanges[j] = exchanges[j], exchanges[i] })
		if written(t, load(t, file(t, text(t, h, exchanges...)))) != first {
			t.Fatalf("seed %d: the bytes depend on the order of recording", seed)
		}
		section := load(t, file(t, first)).Sections()[0]
		for _, e := range exchanges {
			if got, want := section.Find(e.Question).Record(h), e.Record(h); got.ID != want.ID {
				t.Fatalf("seed %d: got %s\nwant %s", seed, canon.Join(got), canon.Join(want))
			}
		}
	}
}

func TestEntriesStopsWhenTheLoopDoes(t *testing.T) {
	var seen int
	for _, err := range transcript.Entries([]string{file(t, text(t, header("app"), functions(5, 1)...)+"torn")}, nil) {
		if testenv.Must(t, err); seen == 2 {
			break
		}
		seen++
	}
	if seen != 2 {
		t.Errorf("saw %d entries", seen)
	}
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestTenTimesTheInputCostsAboutTenTimesAsMuch(t *testing.T) {
	for name, input := range map[string]func(n int) string{
		"answers":    func(n int) string { return text(t, header("app"), functions(n, 100)...) },
		"one answer": func(n int) string { return text(t, header("app"), functions(1, 1000*n)...) },
		"lines":      func(n int) string { return "{\n" + `"rows":[` + strings.Repeat("1,\n", 100*n) + "1]}" },
		"edits": func(n int) string {
			return opened(1) + strings.Repeat(exchange(2, renamed("a"), renamed("a").Record(header("app"))), n)
		},
	} {
		cost := func(n int) uint64 {
			path := file(t, input(n))
			return allocated(func() { written(t, load(t, path)) })
		}
		if small, large := cost(200), cost(2000); large > 15*small {
			t.Errorf("%s: %d bytes were allocated, and %d for ten times as much", name, small, large)
		}
	}
}

func TestBuiltInRecordingsAreRealAndInWrittenForm(t *testing.T) {
	names, _ := fs.Glob(transcripts.Files, "*.jsonl")
	for _, name := range names {
		content, _ := transcripts.Files.ReadFile(name)
		set := load(t, file(t, string(content)))
		if written(t, set) != string(content) || slices.ContainsFunc(set.Sections(), func(s *transcript.Section) bool { return s.Derived != "" }) {
			t.Errorf("%s is not as the recorder writes it", name)
		}
		want := set.Sections()[0]
		if found, _ := transcript.LoadTarget(nil, want.Target.SHA256); len(found.Section(&want.Header).Exchanges()) != len(want.Exchanges()) {
			t.Errorf("%s is not found by its target's digest", name)
		}
	}
	if got := len(load(t).Sections()); got != len(names) {
		t.Errorf("%d files hold %d targets; each must hold one", len(names), got)
	}
}

// FuzzLoad demands that whatever loads is written in a form that loads to the same.
func FuzzLoad(f *testing.F) {
	app, e := header("app"), decompiled("f", "code")
	for _, seed := range []string{version1, indented(counted), opened(1) + exchange(2, e, e.Record(app)) + failure(3, renamed("a"), "invalid_request"),
		`{"command":["function","app","--procedure=f"],"exit_status":1,"output":{"code":"invalid_request","category":"invalid_input"}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if set, err := transcript.Load([]string{file(t, content)}, nil); err == nil {
			if first := written(t, set); written(t, load(t, file(t, first))) != first {
				t.Errorf("it changes when it is loaded again:\n%s", first)
			}
		}
	})
}
