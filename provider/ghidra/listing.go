package ghidra

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// analyzerScript is the one script that an analyzer of Ghidra's own runs.
const analyzerScript = "Ghidra/Features/Decompiler/ghidra_scripts/WindowsResourceReference.java"

// listing names the files of an installation that can change an answer. It is kept, since reading
// two hundred folders would be the largest cost of a repeated question, and checking their times is not.
type listing struct {
	Code    pathList `json:"code"`
	Data    pathList `json:"data"`
	Folders pathList `json:"folders"` // all that were read, or looked for
	Stamps  string   `json:"stamps"`  // of the folders; empty if they could have changed unseen
}

// coarsestTime is the longest tick of a file system's clock, which is FAT's. Two changes within one tick leave one time.
const coarsestTime = 2 * time.Second

// list reads the folders. Given a processor module, it leaves out the data of the others.
func (in *installation) list(processor string) listing {
	var w walk
	var data []string
	settled := time.Now().Add(-coarsestTime)
	code := w.filesBelow([]string{in.path(analyzerScript)}, in.path("Ghidra/patch"))
	for _, group := range moduleGroups {
		for _, module := range w.subfolders(in.path(group)) {
			name := filepath.Base(module)
			foreign := group == "Ghidra/Processors" && processor != "" && name != processor && name != "DATA"
			for _, folder := range w.subfolders(module) {
				switch filepath.Base(folder) {
				case "lib", "os":
					code = w.filesBelow(code, folder)
				case "build":
					code = w.filesBelow(code, filepath.Join(folder, "os"))
				case "data":
					if !foreign && group != "Ghidra/Debug" {
						data = w.filesBelow(data, folder)
					}
				}
			}
		}
	}
	l := listing{newPathList(in.dir, code), newPathList(in.dir, data), newPathList(in.dir, w.folders), stampsOf(w.folders)}
	if slices.ContainsFunc(w.folders, func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && info.ModTime().After(settled)
	}) {
		l.Stamps = ""
	}
	return l
}

// holds reports whether no file has been added, removed or renamed since the listing was made.
func (l listing) holds(root string) bool {
	return l.Stamps != "" && l.Stamps == stampsOf(l.Folders.below(root))
}

func stampsOf(paths []string) string {
	sum := sha256.New()
	for _, path := range paths {
		stamp(sum, path)
	}
	return fmt.Sprintf("%x", sum.Sum(nil))
}

// pathList is paths without their common root, each ended by a NUL. It is bytes, since a name need not be UTF-8.
type pathList []byte

func newPathList(root string, paths []string) (list pathList) {
	for _, path := range paths {
		list = append(append(list, strings.TrimPrefix(path, root)...), 0)
	}
	return list
}

func (list pathList) below(root string) []string {
	paths := make([]string, 0, bytes.Count(list, []byte{0}))
	for path := range bytes.SplitSeq(list, []byte{0}) {
		if len(path) > 0 {
			paths = append(paths, root+string(path))
		}
	}
	return paths
}

// walk notes each folder that it reads.
type walk struct{ folders []string }

func (w *walk) subfolders(dir string) []string {
	w.folders = append(w.folders, dir)
	return subfolders(dir)
}

// filesBelow appends the files in a tree, less what Ghidra, Python and file managers leave there.
func (w *walk) filesBelow(files []string, dir string) []string {
	w.folders = append(w.folders, dir)
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		switch path := dir + string(filepath.Separator) + name; {
		case strings.HasPrefix(name, ".") || name == "__pycache__" || strings.HasSuffix(name, "$py.class"):
		case strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".ulock"):
		case entry.Type().IsRegular() || !entry.IsDir() && isFile(path):
			files = append(files, path)
		case entry.IsDir() || !leadsBack(path):
			files = w.filesBelow(files, path)
		}
	}
	return files
}

// leadsBack reports whether a link names a folder on the way to it.
func leadsBack(link string) bool {
	destination, err := os.Stat(link)
	for dir := link; err == nil && dir != filepath.Dir(dir); {
		dir = filepath.Dir(dir)
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, destination) {
			return true
		}
	}
	return false
}
