package truth

import (
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/fixtures"
)

// Samples names the generated binaries that are built in, so that judging needs no compiler.
func Samples() []string {
	names, _ := fs.Glob(fixtures.Truth, "truth/*.json") // the pattern is well formed
	for i, name := range names {
		names[i] = strings.TrimSuffix(path.Base(name), ".json")
	}
	return names
}

// WriteSample puts a sample's binary into a folder.
func WriteSample(name, folder string) (file string, facts Facts, err error) {
	text, err := fixtures.Truth.ReadFile("truth/" + name + ".json")
	if err != nil {
		return "", facts, fmt.Errorf("there is no sample %s; the samples are %s", name, strings.Join(Samples(), ", "))
	}
	if err := canon.Value(text).Decode(&facts); err != nil {
		return "", facts, err
	}
	binary, err := fixtures.Truth.ReadFile("truth/" + name)
	if err != nil {
		return "", facts, err
	}
	file = filepath.Join(folder, name)
	return file, facts, os.WriteFile(file, binary, 0o600)
}
