package store

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"testing/iotest"
	"time"

	"github.com/rea-conform/rea/core/fault"
)

type testStore struct {
	*Store
	warnings []string
}

func open(t testing.TB, dir, megabytes string) *testStore {
	s := &testStore{}
	var err error
	s.Store, err = Open(func(name string) string {
		return map[string]string{"REA_CACHE_DIR": dir, "REA_CACHE_MAX_MB": megabytes}[name]
	}, func(message string) { s.warnings = append(s.warnings, message) })
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *testStore) text(key string) (string, bool) {
	var content strings.Builder
	ok := s.Get(Programs, key, &content)
	return content.String(), ok
}

func (s *testStore) path(key string) string { return itemPath(s.Existing(Programs), Name(key)) }

// noise does not compress.
func noise(seed byte, size int64) io.Reader {
	return io.LimitReader(rand.NewChaCha8([32]byte{seed}), size)
}

func TestItemsComeBackWholeAndPrivate(t *testing.T) {
	s := open(t, filepath.Join(t.TempDir(), "new", "cache"), "")
	for _, size := range []int64{0, 1, 3 * window} {
		want, _ := io.ReadAll(noise(0, size))
		s.Put(Programs, "key", bytes.NewReader(want))
		if got, ok := s.text("key"); !ok || got != string(want) {
			t.Errorf("%d bytes came back as %d, %v", size, len(got), ok)
		}
	}
	if _, ok := s.text("another key"); ok || s.Get(Answers, "key", io.Discard) {
		t.Error("an item answered to another key or kind")
	}
	_ = filepath.Walk(s.Dir(), func(path string, info fs.FileInfo, _ error) error {
		if runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return nil
	})
}

func TestNoDamageGivesAWrongItem(t *testing.T) {
	s := open(t, t.TempDir(), "")
	want := strings.Repeat("an analysed program ", 20)
	s.Put(Programs, "key", strings.NewReader(want))
	s.Put(Programs, "other", strings.NewReader("other"))
	whole, _ := os.ReadFile(s.path("key"))
	misplaced, _ := os.ReadFile(s.path("other"))
	damaged := [][]byte{misplaced, append(bytes.Clone(whole), "tail"...)}
	for i := range whole {
		damaged = append(damaged, whole[:i])
		for bit := range 8 {
			flipped := bytes.Clone(whole)
			flipped[i] ^= 1 << bit
			damaged = append(damaged, flipped)
		}
	}
	for _, content := range damaged {
		if err := os.WriteFile(s.path("key"), content, 0o600); err != nil {
			t.Fatal(err)
		}
		if got, ok := s.text("key"); ok && got != want {
			t.Fatalf("%x was read as %q", content, got)
		}
	}
	s.Put(Programs, "key", strings.NewReader(want))
	if _, ok := s.text("key"); !ok {
		t.Error("a damaged item was not replaced")
	}
}

func TestLeastRecentlyUsedGoFirst(t *testing.T) {
	s := open(t, t.TempDir(), "1")
	clock := time.Now()
	s.now = func() time.Time { clock = clock.Add(time.Minute); return clock }
	for i := range byte(30) {
		s.Put(Programs, fmt.Sprint(i), noise(i, 100<<10))
		if _, ok := s.text("0"); !ok {
			t.Fatalf("item %d pushed out the one in constant use", i)
		}
		if used := s.Usage(Programs).Bytes; used > s.Limit() {
			t.Fatalf("%d bytes are held", used)
		}
		if i%7 == 0 {
			os.Remove(s.tally())
		}
	}
	s.Put(Programs, "huge", noise(0, 2<<20))
	for key, want := range map[string]bool{"1": false, "28": true, "29": true, "huge": false} {
		if s.Has(Programs, key) != want {
			t.Errorf("item %s is held: %v", key, !want)
		}
	}
}

func TestFailedWriteKeepsTheOldItemAndWarnsOnce(t *testing.T) {
	s := open(t, t.TempDir(), "")
	s.Put(Programs, "key", strings.NewReader("old"))
	for range 2 {
		s.Put(Programs, "key", io.MultiReader(noise(0, 2*window), iotest.ErrReader(syscall.ENOSPC)))
	}
	if got, _ := s.text("key"); got != "old" || len(s.warnings) != 1 || s.Usage(staging).Files > 0 {
		t.Errorf("holds %.20q and %d staged files, and warned %q", got, s.Usage(staging).Files, s.warnings)
	}
}

func TestFolderThatOthersCanWriteIsNotRead(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no mode bits")
	}
	s := open(t, t.TempDir(), "")
	s.Put(Programs, "key", strings.NewReader("planted"))
	if err := os.Chmod(s.root(), 0o777); err != nil {
		t.Fatal(err)
	}
	if _, ok := s.text("key"); ok || s.Writable(Tools) != "" || len(s.warnings) != 1 {
		t.Errorf("read: %v, warnings: %q", ok, s.warnings)
	}
}

func TestCleanLeavesTheUsersOwnFiles(t *testing.T) {
	dir := t.TempDir()
	s := open(t, dir, "")
	if err := errors.Join(s.Clean(), os.Mkdir(filepath.Join(dir, "tools"), 0o700)); err != nil {
		t.Fatal(err)
	}
	s.Answers().Put("key", []byte("answer"))
	if err := s.Clean(); err != nil {
		t.Fatal(err)
	}
	if left, _ := os.ReadDir(dir); len(left) != 1 || left[0].Name() != "tools" {
		t.Errorf("left %v", left)
	}
}

func TestAnotherExecutableSharesNoAnswer(t *testing.T) {
	s := open(t, t.TempDir(), "")
	s.Answers().Put("key", []byte("answer"))
	if got, _ := s.Answers().Get("key"); string(got) != "answer" {
		t.Errorf("got %q", got)
	}
	upgraded := s.Answers()
	upgraded.code += "newer"
	if _, ok := upgraded.Get("key"); ok {
		t.Error("an upgraded program replayed the old one's answer")
	}
}

func TestLockHasOneHolder(t *testing.T) {
	s := open(t, t.TempDir(), "")
	var holders sync.WaitGroup
	var inside sync.Mutex
	for range 8 {
		holders.Go(func() {
			for held := 0; held < 50; runtime.Gosched() {
				if unlock, ok := s.TryLock("key"); ok {
					if !inside.TryLock() {
						t.Error("two holders")
						unlock()
						return
					}
					runtime.Gosched()
					inside.Unlock()
					unlock()
					held++
				}
			}
		})
	}
	holders.Wait()
}

func TestBadLimitIsRefused(t *testing.T) {
	for _, text := range []string{"0", "-1", "2G"} {
		if _, err := Open(func(string) string { return text }, nil); !fault.Is(err, fault.ConfigurationInvalid) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func BenchmarkAnswer(b *testing.B) {
	answers := open(b, b.TempDir(), "").Answers()
	record := bytes.Repeat([]byte(`{"address":"0x100003f20","opcode":"INT_ADD"},`), 700)
	b.Run("put", func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			answers.Put(fmt.Sprint(i), record)
		}
	})
	b.Run("get", func(b *testing.B) {
		for b.Loop() {
			answers.Get("0")
		}
	})
}
