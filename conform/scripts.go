package conform

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/harness/script"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/testdata/golden"
	"github.com/rea-conform/rea/testdata/scripts"
)

const extension = ".txtar"

// scriptCase is one script on one provider.
type scriptCase struct {
	script.Script
	source string // the script's file, as a report names it
	known  string // why it is expected to fail, if it is
}

func (c scriptCase) scriptName() string { return strings.TrimSuffix(filepath.Base(c.Path), extension) }

func (c scriptCase) name() string { return c.Provider.ID + "/" + c.scriptName() }

// stageScripts puts the scripts of dirs, or else the built-in ones, into a folder for testscript to read.
func stageScripts(folder string, dirs []string) (cases []scriptCase, err error) {
	staged := filepath.Join(folder, "scripts")
	if len(dirs) == 0 {
		goldens := filepath.Join(folder, "golden")
		if err := errors.Join(os.CopyFS(staged, scripts.FS), os.CopyFS(goldens, golden.FS)); err != nil {
			return nil, err
		}
		names, err := listScripts(staged)
		for _, name := range names {
			cases = append(cases, scriptCase{Script: script.Script{Path: filepath.Join(staged, name), Golden: goldens}, source: name})
		}
		return cases, err
	}
	if err := os.Mkdir(staged, 0o700); err != nil {
		return nil, err
	}
	for _, dir := range dirs {
		names, err := listScripts(dir)
		if err != nil {
			return nil, err
		}
		for _, name := range names {
			c := scriptCase{Script: script.Script{Path: filepath.Join(staged, name), Golden: userfile.Clean(dir + "/../golden")}, source: userfile.Clean(dir + "/" + name)}
			if i := slices.IndexFunc(cases, func(other scriptCase) bool { return other.Path == c.Path }); i >= 0 {
				return nil, fmt.Errorf("the scripts %s and %s have the same name", cases[i].source, c.source)
			}
			if err := c.stage(); err != nil {
				return nil, err
			}
			cases = append(cases, c)
		}
	}
	return cases, nil
}

func listScripts(dir string) (names []string, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, fmt.Errorf("cannot list the scripts: %w", err)
	}
	for _, entry := range entries {
		if name := entry.Name(); filepath.Ext(name) == extension && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	if names == nil {
		return nil, fmt.Errorf("%s holds no %s script", dir, extension)
	}
	return names, nil
}

var commandLine = regexp.MustCompile(`(?m)^\s*[^#\s]`)

// stage copies the script as UTF-8 with plain line ends, however it was saved.
func (c scriptCase) stage() error {
	text, err := userfile.ReadText(c.source)
	if err != nil {
		return fault.File("read the script", c.source, err)
	}
	text = bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
	if !commandLine.Match(txtar.Parse(text).Comment) {
		return fmt.Errorf("%s has no command, so it could never fail", c.source)
	}
	return os.WriteFile(c.Path, text, 0o600)
}
