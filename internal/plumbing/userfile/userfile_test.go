package userfile

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestReadTextHonoursByteOrderMarks(t *testing.T) {
	const text = `{"größe":"😀"}`
	path := filepath.Join(t.TempDir(), "file")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for _, saved := range []string{text, "\ufeff" + text, little, big} {
		if err := os.WriteFile(path, []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := ReadText(path); err != nil || string(got) != text {
			t.Errorf("%q read as %q, %v", saved, got, err)
		}
	}
	if _, err := ReadText(filepath.Dir(path)); !errors.Is(err, ErrNotRegular) {
		t.Errorf("a folder: %v", err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Skipf("no sparse file: %v", err)
	}
	if _, err := ReadText(path); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a file past the limit: %v", err)
	}
}
