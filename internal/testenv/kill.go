package testenv

import (
	"bufio"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"regexp"
	"testing"
	"time"
)

const killedPathVariable = "TEST_KILLED_WRITER_PATH"

// KillWriter kills a writer at 200 random moments, and calls check after each.
// The writer is this test, run again in a child process, where it calls write
// for round 0, 1, 2 and so on. So call KillWriter from a top-level test, with
// little before it. The child is given the parent's path.
func KillWriter(t *testing.T, path string, write func(path string, round int) error, check func()) {
	t.Helper()
	if path := os.Getenv(killedPathVariable); path != "" {
		for round := 0; ; round++ {
			started := time.Now()
			if err := write(path, round); err != nil {
				t.Fatal(err)
			}
			fmt.Println(time.Since(started).Nanoseconds()) // also ends an orphan, whose pipe is closed
		}
	}
	self, err := os.Executable()
	Must(t, err)
	kills, random := 200, rand.New(rand.NewPCG(1, 2))
	if testing.Short() {
		kills = 20
	}
	for i := 0; i < kills && !t.Failed(); i++ {
		writer := exec.Command(self, "-test.run=^"+regexp.QuoteMeta(t.Name())+"$")
		writer.Env = append(os.Environ(), killedPathVariable+"="+path, "TMPDIR="+t.TempDir())
		said, err := writer.StdoutPipe()
		if err == nil {
			err = writer.Start()
		}
		if err != nil {
			t.Fatal(err)
		}
		var oneRound time.Duration
		line, _ := bufio.NewReader(said).ReadString('\n')
		_, err = fmt.Sscan(line, &oneRound)
		time.Sleep(time.Duration(random.Int64N(int64(2*oneRound) + 1))) // picks the moment; any moment must do
		_ = writer.Process.Kill()
		_ = writer.Wait()
		if err != nil {
			t.Fatalf("the writer failed: %s", line)
		}
		check()
	}
}
