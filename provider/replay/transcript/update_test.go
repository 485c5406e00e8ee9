package transcript_test

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/provider/replay/transcript"
)

const writerVariable = "TRANSCRIPT_TEST_WRITER"

func TestMain(m *testing.M) {
	if path := os.Getenv(writerVariable); path != "" {
		writeForever(path)
	}
	m.Run()
}

// generations are the two contents that the writer alternates between.
func generations() [2][]*transcript.Exchange {
	return [2][]*transcript.Exchange{functions(4, 70_000), functions(4, 80_000)}
}

func writeForever(path string) {
	contents := generations()
	for i := 0; ; i++ {
		err := transcript.Update(path, func(set *transcript.Set) error {
			for _, e := range contents[i%2] {
				set.Section(header("app")).Put(e)
			}
			_, err := fmt.Println("writing") // it fails once the test has gone
			return err
		})
		if err != nil {
			os.Exit(1)
		}
	}
}

func TestKilledWriterLeavesTheOldFileOrTheNew(t *testing.T) {
	whole := []string{text(t, header("app"), generations()[0]...), text(t, header("app"), generations()[1]...)}
	path, random, kills := file(t, whole[1]), rand.New(rand.NewPCG(1, 2)), 200
	if testing.Short() {
		kills = 20
	}
	self, err := os.Executable()
	must(t, err)
	for i := range kills {
		writer := exec.Command(self)
		writer.Env = append(os.Environ(), writerVariable+"="+path)
		said, err := writer.StdoutPipe()
		must(t, err)
		must(t, writer.Start())
		_, err = bufio.NewReader(said).ReadString('\n')
		time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond) // picks the moment; any moment must do
		_ = writer.Process.Kill()
		_ = writer.Wait()
		must(t, err)
		if left, _ := os.ReadFile(path); !slices.Contains(whole, string(left)) {
			t.Fatalf("kill %d left %d bytes, which are neither version", i, len(left))
		}
	}
	must(t, transcript.Update(path, func(*transcript.Set) error { return nil }))
	if left, _ := os.ReadDir(filepath.Dir(path)); len(left) != 1 {
		t.Errorf("the next writer left %v", left)
	}
}

func TestUpdateWritesThroughALink(t *testing.T) {
	path, link := file(t, ""), filepath.Join(t.TempDir(), "link")
	if err := os.Symlink(path, link); err != nil {
		t.Skip(err)
	}
	must(t, transcript.Update(link, func(set *transcript.Set) error { return set.Section(header("app")).Add(decompiled("f", "code")) }))
	if content, _ := os.ReadFile(path); !strings.Contains(string(content), "code") {
		t.Errorf("the linked file holds %q", content)
	}
}
