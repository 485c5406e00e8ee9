package transcript_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func TestKilledWriterLeavesTheOldFileOrTheNew(t *testing.T) {
	t.Parallel()
	versions := [][]*transcript.Exchange{functions(4, 70_000), functions(4, 80_000)}
	var whole []string
	for _, exchanges := range versions {
		whole = append(whole, `{"exchanges":4,`+text(t, header("app"), exchanges...)[1:])
	}
	write := func(path string, round int) error {
		return transcript.Update(path, func(set *transcript.Set) error {
			for _, e := range versions[round%2] {
				set.Section(header("app")).Put(e)
			}
			return nil
		})
	}
	path := file(t, whole[1])
	testenv.KillWriter(t, path, write, func() {
		if left, _ := os.ReadFile(path); !slices.Contains(whole, string(left)) {
			t.Errorf("a kill left %d bytes, which are neither version", len(left))
		}
	})
	testenv.Must(t, write(path, 0))
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the next writer left %v", left)
	}
}

func TestUpdateWritesThroughALink(t *testing.T) {
	path, link := file(t, ""), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	testenv.Must(t, transcript.Update(link, func(set *transcript.Set) error { return set.Section(header("app")).Add(decompiled("f", "code")) }))
	if content, _ := os.ReadFile(path); !strings.Contains(string(content), "code") {
		t.Errorf("the linked file holds %q", content)
	}
}
