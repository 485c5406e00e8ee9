package transcript_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func request(id int, tool string, arguments canon.Value) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
}

func response(id int, content canon.Node) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"content":[],"structuredContent":%s}}`+"\n", id, canon.Join(content))
}

func exchange(id int, e *transcript.Exchange, reply canon.Node) string {
	return request(id, e.Operation, e.Parameters) + response(id, reply)
}

func opened(id int) string {
	return request(id, "open_binary", canon.Value(`{"path":"app"}`)) + response(id, canon.Object{"result": canon.MustMarshal(header("app").Target)})
}

func closed(id int) string {
	return request(id, "close_binary", canon.Value("{}")) + response(id, canon.Object{"result": canon.Null})
}

func failure(id int, e *transcript.Exchange, code string) string {
	envelope := fmt.Sprintf(`{"error":{"code":%q,"category":"c","details":{"diagnostics":{"remote_code":"not_found","process_id":%d}}}}`, code, id)
	return request(id, e.Operation, e.Parameters) +
		fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"result":{"isError":true,"content":[{"type":"text","text":%q}]}}`+"\n", id, envelope)
}

// withSentence returns an answer's record with one more hashed limitation.
func withSentence(e *transcript.Exchange, sentence string) *evidence.Record {
	r := *e.Record(header("app"))
	r.Limitations = append(slices.Clip(r.Limitations), sentence)
	return evidence.Seal(r)
}

// held lists each exchange as its count of edits, and its result or error code.
func held(t *testing.T, paths ...string) string {
	t.Helper()
	var all []string
	for _, section := range load(t, paths...).Sections() {
		for _, e := range section.Exchanges() {
			outcome := strings.Trim(e.Result.String(), `"`)
			if e.Err != nil {
				outcome = string(e.Err.Code)
			}
			all = append(all, fmt.Sprint(e.State.Edits(), ":", outcome))
		}
	}
	return strings.Join(all, " ")
}

func TestLogsPlaceEachAnswerInItsState(t *testing.T) {
	app, before, after, rename := header("app"), decompiled("f", "before"), decompiled("f", "after"), renamed("a")
	ask := func(id int, e *transcript.Exchange) string { return exchange(id, e, e.Record(app)) }
	for name, c := range map[string]struct{ log, want string }{
		"in order": {opened(1) + ask(2, before) + ask(3, rename) + ask(4, after), "0:before 0:true 1:after"},
		"replies out of order": {
			opened(1) + request(2, before.Operation, before.Parameters) + ask(3, rename) + ask(4, after) + response(2, before.Record(app)), "0:before 0:true 1:after"},
		"a close ends the edits": {opened(1) + ask(2, rename) + closed(3) + opened(4) + ask(5, before), "0:before 0:true"},
		"reopening keeps them":   {opened(1) + ask(2, rename) + opened(3) + ask(4, after), "0:true 1:after"},
		"a new server ends them": {ask(1, rename) + `{"jsonrpc":"2.0","id":0,"method":"initialize"}` + "\n" + ask(1, before), "0:before 0:true"},
		"a refused edit counts":  {opened(1) + failure(2, rename, "invalid_request") + ask(3, after), "0:invalid_request 1:after"},
		"not one for another document": {opened(1) + failure(2, &transcript.Exchange{Question: transcript.Question{
			Operation: rename.Operation, Parameters: rename.Parameters.With("document", canon.Quote("other"))}}, "invalid_request") + ask(3, before), "0:before"},
		"a timeout loses track":           {opened(1) + ask(2, before) + failure(3, rename, "provider_timeout") + ask(4, after), "0:before"},
		"so does a missing reply":         {opened(1) + request(2, rename.Operation, rename.Parameters) + ask(3, after), ""},
		"and a missing edit":              {opened(1) + exchange(2, after, withSentence(after, evidence.EditedSentence)), ""},
		"a cancellation is not an answer": {opened(1) + failure(2, before, "cancelled") + ask(3, before), "0:before"},
		"one error, two runs":             {opened(1) + failure(2, decompiled("g", ""), "invalid_request") + failure(3, decompiled("g", ""), "invalid_request") + ask(4, before), "0:before 0:invalid_request"},
		"a hashed replay sentence":        {ask(1, before) + exchange(2, before, withSentence(before, evidence.ReplaySentence)), "0:before"},
		"responses alone":                 {response(1, before.Record(app)), "0:before"},
		"noise": {"starting\n[info] ready\n" + `{"level":"INFO","msg":"up"}` + "\n" + request(1, before.Operation, before.Parameters) +
			`{"jsonrpc":"2.0","id":1,"method":"ping"}` + "\n" + `{"jsonrpc":"2.0","id":1,"result":{}}` + "\n" + response(1, before.Record(app)), "0:before"},
	} {
		if got := held(t, file(t, c.log)); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestFolderIsOneConversationInCountingOrder(t *testing.T) {
	app, folder := header("app"), t.TempDir()
	pair := func(id int, e *transcript.Exchange) string {
		return indented(fmt.Sprintf(`{"request":%s,"response":%s}`, strings.TrimSpace(request(id, e.Operation, e.Parameters)), strings.TrimSpace(response(id, e.Record(app)))))
	}
	for name, content := range map[string]string{
		"call-9.json": pair(9, renamed("a")), "call-10.json": pair(10, decompiled("f", "after")), "output": string(canon.Join(decompiled("g", "cli").Record(app))),
		"doctor.json": `{"healthy":true}`, "README.md": "# Notes\n{ not JSON", "app": "\x7fELF", ".hidden.json": "{", "empty.jsonl": "",
	} {
		testenv.Must(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	testenv.Must(t, os.Mkdir(filepath.Join(folder, "old.json"), 0o700))
	if got := held(t, folder); got != "0:cli 0:true 1:after" {
		t.Errorf("got %q", got)
	}
}

func bundle(records ...*evidence.Record) string {
	var ledger evidence.Ledger
	for _, r := range records {
		ledger.Add(r)
	}
	return string(canon.Join(ledger.Bundle()))
}

func TestBundleGivesOnlyWhatIsSurelyUnedited(t *testing.T) {
	app, before, after := header("app"), decompiled("f", "before"), decompiled("g", "after")
	marked := bundle(before.Record(app), withSentence(renamed("a"), evidence.EditedSentence), withSentence(after, evidence.EditedSentence))
	if got := held(t, file(t, marked)); got != "0:before" {
		t.Errorf("got %q", got)
	}
	unmarked := *renamed("a").Record(app)
	unmarked.Limitations = nil
	if got := held(t, file(t, bundle(after.Record(app), evidence.Seal(unmarked), decompiled("f", "elsewhere").Record(header("other"))))); got != "0:elsewhere" {
		t.Errorf("with unmarked edits, got %q", got)
	}
}

func TestAlteredRecordIsRefusedWhereverItIs(t *testing.T) {
	e := decompiled("f", "genuine")
	record := e.Record(header("app"))
	for _, content := range []string{string(canon.Join(record)), exchange(1, e, record), bundle(record), fmt.Sprintf(`{"ok":true,"meta":{},"data":%s}`, canon.Join(record))} {
		if got := held(t, file(t, content)); got != "0:genuine" {
			t.Errorf("got %q from %s", got, content)
		}
		wantRefusal(t, file(t, strings.ReplaceAll(content, "genuine", "forged")), fault.IntegrityMismatch, "not the hash")
	}
}

func TestCapturedCommandTiesAnErrorToItsQuestion(t *testing.T) {
	app := header("app")
	failed := func(arguments ...string) string {
		return string(canon.MustMarshal(transcript.Command{Arguments: arguments, Target: app.Target, ExitStatus: 1, Output: canon.Value(`{"category":"c","code":"invalid_request","error":"Analysis failed"}`)})) + "\n"
	}
	capture := failed("read-bytes", "app", "--json", "0x10", "--length", "4", "--provider=ghidra") + failed("search", "app", "x", "--kind=procedures") + failed("decompile", "--", "app", "-g")
	var got []string
	for _, e := range load(t, file(t, capture+string(canon.Join(decompiled("f", "").Record(app))))).Sections()[0].Exchanges() {
		if e.Err != nil {
			got = append(got, e.String())
		}
	}
	if want := []string{ops.ProcedurePseudoCode + ` {"procedure":"-g"}`, ops.ReadBytes + ` {"address":"0x10","length":4}`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
