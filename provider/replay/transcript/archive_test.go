package transcript_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// varied returns about 3 MB of exchanges in the order of a file, with errors, edits and limitations that come and go.
func varied() []*transcript.Exchange {
	exchanges := functions(300, 10_000)
	for i, e := range exchanges {
		switch {
		case i%7 == 3:
			*e = transcript.Exchange{Question: e.Question, Err: fault.Rejected(e.Operation, fault.NotFound, "No.")}
		case i/40%3 == 1:
			e.Limitations = nil
		case i%50 == 0:
			e.Limitations = []string{"Other.", fmt.Sprint("Observed: ", i)}
		}
	}
	after := decompiled("f", `"}},"`)
	after.State = renamed(`}},"error"`).Next()
	return append(exchanges, renamed(`}},"error"`), after)
}

func compressed(t testing.TB, h *transcript.Header, exchanges ...*transcript.Exchange) []byte {
	t.Helper()
	var out bytes.Buffer
	w := transcript.NewCompressedWriter(&out, len(exchanges))
	w.Header(h)
	for _, e := range exchanges {
		w.Exchange(e)
	}
	testenv.Must(t, w.Flush())
	return out.Bytes()
}

func compressedFile(t testing.TB, content []byte) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.jsonl.zst")
	testenv.Must(t, os.WriteFile(path, content, 0o600))
	return path
}

func archive(t testing.TB, paths ...string) *transcript.Archive {
	t.Helper()
	a := &transcript.Archive{TempDir: t.TempDir()}
	t.Cleanup(func() { testenv.Must(t, a.Close()) })
	testenv.Must(t, a.Read(t.Context(), paths, nil))
	return a
}

func wantWhole(t *testing.T, a *transcript.Archive, exchanges []*transcript.Exchange) {
	t.Helper()
	h := header("app")
	for _, e := range exchanges {
		l, err := a.Part(h).Find(e.Question)
		if err != nil || l == nil {
			t.Fatalf("%s gave %v, %v", e.Question, l, err)
		}
		got, err := l.Exchange()
		if testenv.Must(t, err); text(t, h, got) != text(t, h, e) || l.Refused() != (e.Err != nil) {
			t.Fatalf("%s came back as another exchange", e.Question)
		}
	}
	for _, absent := range []string{"a", "f000100x", "z"} {
		if l, err := a.Part(h).Find(decompiled(absent, "").Question); l != nil || err != nil {
			t.Errorf("%s gave %v, %v", absent, l, err)
		}
	}
	var plain, packed bytes.Buffer
	testenv.Must(t, a.Write(t.Context(), &plain, false))
	testenv.Must(t, a.Write(t.Context(), &packed, true))
	if plain.String() != fmt.Sprintf(`{"exchanges":%d,`, len(exchanges))+text(t, h, exchanges...)[1:] || !bytes.Equal(packed.Bytes(), compressed(t, h, exchanges...)) {
		t.Error("the archive is written otherwise than its exchanges are")
	}
}

func TestArchiveGivesBackEveryExchangeHoweverItGotThem(t *testing.T) {
	transcript.PackAfter(t, 400_000)
	h, all := header("app"), varied()
	whole, front, back := compressed(t, h, all...), compressed(t, h, all[:200]...), compressed(t, h, all[100:]...)
	brokenIndex := bytes.Clone(whole)
	brokenIndex[len(whole)-30] ^= 1
	for name, paths := range map[string][]string{
		"plain":        {file(t, text(t, h, all...))},
		"indexed":      {compressedFile(t, whole)},
		"overlapping":  {compressedFile(t, front), compressedFile(t, back), file(t, text(t, h, all[50:150]...))},
		"joined":       {compressedFile(t, append(bytes.Clone(back), front...))},
		"broken index": {compressedFile(t, brokenIndex)},
	} {
		t.Run(name, func(t *testing.T) { wantWhole(t, archive(t, paths...), all) })
	}
	t.Run("added twice in any order", func(t *testing.T) {
		var a transcript.Archive
		for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(2 * len(all)) {
			testenv.Must(t, a.Part(h).Add(transcript.NewLine(all[i/2])))
		}
		wantWhole(t, &a, all)
	})
}

func TestIndexedFileIsAnOrdinaryTranscriptToAReaderThatIgnoresTheIndex(t *testing.T) {
	h, all := header("app"), varied()
	if written(t, load(t, compressedFile(t, compressed(t, h, all...)))) != written(t, load(t, file(t, text(t, h, all...)))) {
		t.Error("the two files load differently")
	}
}

func TestIndexedFilesThatDisagreeAreAnErrorWithBothLines(t *testing.T) {
	h, all := header("app"), functions(200, 10_000)
	first, second := compressedFile(t, compressed(t, h, all...)), compressedFile(t, compressed(t, h, decompiled("f000150", "other")))
	part := archive(t, first, second).Part(h)
	_, inFind := part.Find(all[150].Question)
	var inLines error
	for _, inLines = range part.Lines() {
	}
	for _, err := range []error{inFind, inLines, part.Add(transcript.NewLine(decompiled("f000150", "third")))} {
		if !fault.Is(err, fault.IntegrityMismatch) || !strings.Contains(err.Error(), first+":155,") || !strings.Contains(err.Error(), second+":4") {
			t.Errorf("got %v", err)
		}
	}
}

func TestNoDamageToAnIndexedFileChangesOrHidesAnAnswer(t *testing.T) {
	h, all := header("app"), functions(3, 20)
	whole := compressed(t, h, all...)
	path, refused := compressedFile(t, nil), 0
	for i := range whole {
		flipped := bytes.Clone(whole)
		flipped[i] ^= 4
		for _, content := range [][]byte{flipped, whole[:i+1]} {
			testenv.Must(t, os.WriteFile(path, content, 0o600))
			var a transcript.Archive
			var l *transcript.Line
			err := a.Read(t.Context(), []string{path}, nil)
			if err == nil {
				l, err = a.Part(h).Find(all[1].Question)
			}
			if err != nil {
				refused++
			} else if l == nil || !l.Same(transcript.NewLine(all[1])) {
				t.Fatalf("damage at byte %d gave %v", i, l)
			}
			testenv.Must(t, a.Close())
		}
	}
	if refused < len(whole) {
		t.Errorf("only %d of %d damaged files were refused", refused, 2*len(whole))
	}
}

func TestCompressedWriterRefusesDisorder(t *testing.T) {
	w := transcript.NewCompressedWriter(new(bytes.Buffer), 2)
	w.Header(header("app"))
	w.Exchange(decompiled("b", ""))
	w.Exchange(decompiled("a", ""))
	if err := w.Flush(); err == nil || !strings.Contains(err.Error(), "out of order") {
		t.Errorf("got %v", err)
	}
}
