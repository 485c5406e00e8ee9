package atomicfile

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// expectOnly checks that a folder holds one file, with the given content.
func expectOnly(t *testing.T, path, want string) {
	t.Helper()
	got, err := os.ReadFile(path)
	if entries, _ := os.ReadDir(filepath.Dir(path)); err != nil || string(got) != want || len(entries) != 1 {
		t.Errorf("%s holds %q, among %v: %v; want only %q", path, got, entries, err, want)
	}
}

func existing(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := WriteBytes(path, false, []byte("old")); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestFailedWriteLeavesTheOldFile(t *testing.T) {
	path := existing(t)
	_, err := Write(path, true, func(w io.Writer) error {
		_, _ = w.Write(make([]byte, 1<<20))
		return syscall.ENOSPC
	})
	if !errors.Is(err, syscall.ENOSPC) {
		t.Error(err)
	}
	expectOnly(t, path, "old")
}

func TestFileThatAppearsMeanwhileIsNotReplaced(t *testing.T) {
	defer func(original func(string, string) error) { link = original }(link)
	for _, link = range []func(string, string) error{os.Link, func(string, string) error { return syscall.EPERM }} { // with hard links, and without
		path := existing(t)
		expectOnly(t, path, "old")
		os.Remove(path)
		if _, err := Write(path, false, func(io.Writer) error { return os.WriteFile(path, []byte("theirs"), 0o600) }); !errors.Is(err, fs.ErrExist) {
			t.Error(err)
		}
		expectOnly(t, path, "theirs")
	}
}

func TestSymbolicLinkIsWrittenThrough(t *testing.T) {
	path, alias := existing(t), filepath.Join(t.TempDir(), "alias")
	relative, _ := filepath.Rel(filepath.Dir(alias), path)
	if err := os.Symlink(relative, alias); err != nil {
		t.Skipf("no symbolic links: %v", err)
	}
	if err := WriteBytes(alias, false, []byte("new")); !errors.Is(err, fs.ErrExist) {
		t.Errorf("without overwrite: %v", err)
	}
	for _, content := range []string{"replaced", "created"} {
		if err := WriteBytes(alias, true, []byte(content)); err != nil {
			t.Fatal(err)
		}
		expectOnly(t, path, content)
		os.Remove(path) // now the link dangles
	}
	if _, err := os.Readlink(alias); err != nil {
		t.Errorf("the link is gone: %v", err)
	}
}

func TestFolderIsNeverReplaced(t *testing.T) {
	if err := WriteBytes(t.TempDir(), true, nil); !errors.Is(err, userfile.ErrNotRegular) {
		t.Error(err)
	}
}

func TestLockSweepsWhatAKilledWriterStaged(t *testing.T) {
	path := existing(t)
	if err := os.WriteFile(filepath.Join(filepath.Dir(path), stagingPrefix(path)+"123"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	unlock, err := Lock(path)
	if err != nil {
		t.Fatal(err)
	}
	unlock()
	expectOnly(t, path, "old")
}
