package transcript_test

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// header describes a made-up binary and provider.
func header(name string) *transcript.Header {
	return &transcript.Header{
		Target:  target.Identity{SHA256: canon.Quote(name).Digest(), Kind: target.Executable, Format: target.ELF, Architecture: target.AMD64},
		Profile: profile.New(profile.Provider{ID: "toy", Name: "Toy", Version: "1"}, struct{}{}),
		Traits:  ops.Traits{Operations: map[string]ops.Capability{ops.ProcedurePseudoCode: {CachePolicy: ops.Snapshot}}},
		Binary:  name,
	}
}

func decompiled(procedure, code string) *transcript.Exchange {
	return &transcript.Exchange{
		Question: transcript.Question{Operation: ops.ProcedurePseudoCode, Parameters: canon.Join(canon.Object{"procedure": canon.Quote(procedure)})},
		Answer:   evidence.Answer{Result: canon.Quote(code), Raw: canon.Quote(code), Limitations: []string{"It is a toy."}},
	}
}

func renamed(name string) *transcript.Exchange {
	return &transcript.Exchange{
		Question: transcript.Question{Operation: ops.SetAddressName, Parameters: canon.Join(canon.Object{"address": canon.Quote("0x10"), "name": canon.Quote(name)})},
		Answer:   evidence.Answer{Result: canon.Value("true")},
	}
}

// text returns a transcript of the exchanges, in the order given.
func text(t testing.TB, h *transcript.Header, exchanges ...*transcript.Exchange) string {
	t.Helper()
	var out strings.Builder
	w := transcript.NewWriter(&out)
	w.Header(h)
	for _, e := range exchanges {
		w.Exchange(e)
	}
	testenv.Must(t, w.Flush())
	return out.String()
}

func functions(count, size int) (exchanges []*transcript.Exchange) {
	for i := range count {
		exchanges = append(exchanges, decompiled(fmt.Sprintf("f%06d", i), strings.Repeat("x", size)))
	}
	return exchanges
}

func file(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "t.jsonl")
	testenv.Must(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(t testing.TB, paths ...string) *transcript.Set {
	t.Helper()
	set, err := transcript.Load(paths, nil)
	testenv.Must(t, err)
	return set
}

func written(t testing.TB, set *transcript.Set) string {
	t.Helper()
	var out bytes.Buffer
	testenv.Must(t, set.Write(&out))
	return out.String()
}

func wantRefusal(t *testing.T, path string, code fault.Code, phrase string) {
	t.Helper()
	if _, err := transcript.Load([]string{path}, nil); !fault.Is(err, code) || !strings.Contains(err.Error(), phrase) {
		t.Errorf("got %v, want %s saying %q", err, code, phrase)
	}
}
