package baseline

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

const (
	plainSuffix      = ".jsonl"
	compressedSuffix = plainSuffix + transcript.CompressedSuffix
	// workName is a folder beside the transcripts for all that is not part of the baseline. It hides itself from git.
	workName = ".rea-conform"
)

// folder is where a baseline is kept.
type folder struct {
	dir  string
	only string // the baseline's path, if it is one file and not all of dir

	headers *headerCache // only for Record
}

// openFolder completes any change that a killed process had decided on.
func openFolder(path string) (folder, error) {
	info, err := os.Stat(path)
	if err != nil {
		return folder{}, fault.File("read the baseline", path, err)
	}
	path = userfile.Clean(path)
	f := folder{dir: path}
	if !info.IsDir() {
		f = folder{dir: filepath.Dir(path), only: path}
	}
	if _, err := os.Stat(f.work(decidedName)); err == nil {
		return f, f.locked(func() error { return nil })
	}
	return f, nil
}

// RulesFor returns the rules beside a baseline, which need not have any.
func RulesFor(path string) (rules.Rules, error) {
	f, err := openFolder(path)
	if err != nil {
		return rules.Rules{}, err
	}
	r, err := rules.Read(filepath.Join(f.dir, rules.FileName))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return r, err
}

func (f folder) path() string {
	if f.only != "" {
		return f.only
	}
	return f.dir
}

func (f folder) work(names ...string) string {
	return filepath.Join(append([]string{f.dir, workName}, names...)...)
}

// transcripts returns the paths of the baseline's files.
func (f folder) transcripts() ([]string, error) {
	if f.only != "" {
		return []string{f.only}, nil
	}
	found, err := os.ReadDir(f.dir)
	if err != nil {
		return nil, fault.File("read the baseline", f.dir, err)
	}
	var paths []string
	for _, file := range found {
		if name := file.Name(); name[0] != '.' && namedAsTranscript(name) {
			paths = append(paths, filepath.Join(f.dir, name))
		}
	}
	return paths, nil
}

func namedAsTranscript(path string) bool {
	return strings.HasSuffix(path, plainSuffix) || strings.HasSuffix(path, compressedSuffix)
}

var errNotTranscripts = errors.New("only .jsonl transcripts take new answers; `rea-conform record` makes them")

// canAccept is false for snapshot files and bundles, beside which nothing is written.
func (f folder) canAccept() bool {
	paths, _ := f.transcripts()
	return len(paths) > 0 && namedAsTranscript(paths[0])
}

// locked runs use while no other process changes the baseline or the work folder.
func (f folder) locked(use func() error) error {
	const action = "write to the baseline's folder"
	if err := os.MkdirAll(f.work(), 0o777); err != nil {
		return fault.File(action, f.dir, err)
	}
	unlock, err := atomicfile.Lock(f.work("baseline"))
	if err != nil {
		return fault.File(action, f.dir, err)
	}
	defer unlock()
	if info, missing := os.Stat(f.work(".gitignore")); missing != nil || info.Size() == 0 {
		err = os.WriteFile(f.work(".gitignore"), []byte("*\n"), 0o666)
	}
	if err = errors.Join(err, f.finishChange()); err == nil {
		err = use()
	}
	if err != nil && !errors.Is(err, context.Canceled) {
		return fault.File(action, f.dir, err)
	}
	return err
}
