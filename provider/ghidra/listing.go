package ghidra

import (
	"bytes"
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// analyzerScript is the one script that an analyzer of Ghidra's own runs.
const analyzerScript = "Ghidra/Features/Decompiler/ghidra_scripts/WindowsResourceReference.java"

// listing names the files of an installation that can change an answer. It is kept, since reading
// two hundred folders would be the largest cost of a repeated question, and checking their times is not.
type listing struct {
	Code    pathList `json:"code"`
	Data    pathList `json:"data"`
	Folders pathList `json:"folders"` // all that were read, or looked for
	// For each folder, its stamp, or unsettled; and a checksum of the names in it.
	Stamps []uint32 `json:"stamps"`
	Names  []uint32 `json:"names"`
}

// coarsestTime is the longest tick of a file system's clock, which is FAT's. Two changes within one tick leave one time.
const coarsestTime = 2 * time.Second

// unsettled takes the place of the stamp of a folder that could still change within that tick.
const unsettled = 1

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
	stamps := stampsOf(w.folders)
	for i, dir := range w.folders {
		if info, err := os.Stat(dir); err == nil && info.ModTime().After(settled) {
			stamps[i] = unsettled
		}
	}
	return listing{newPathList(in.dir, code), newPathList(in.dir, data), newPathList(in.dir, w.folders), stamps, w.names}
}

// holds reports whether no file has been added, removed or renamed since the listing was made.
// A folder whose stamp has changed is read again, since every analysis locks files in a few of them.
func (l listing) holds(root string) bool {
	folders := l.Folders.below(root)
	if len(folders) == 0 || len(l.Stamps) != len(folders) || len(l.Names) != len(folders) {
		return false
	}
	const few = 4 // with more, a new listing soon pays for itself
	var w walk
	for i, stamp := range stampsOf(folders) {
		if stamp != l.Stamps[i] {
			if w.read(folders[i]); len(w.names) > few || w.names[len(w.names)-1] != l.Names[i] {
				return false
			}
		}
	}
	return true
}

// stampsOf returns a checksum for each path, which changes when its file does, or appears or vanishes.
func stampsOf(paths []string) []uint32 {
	stamps := make([]uint32, len(paths))
	_ = parallel.Each(len(paths), func(text *[]byte, i int) error {
		*text = append((*text)[:0], paths[i]...)
		if info, err := os.Stat(paths[i]); err == nil {
			*text = append(*text, userfile.Stamp(info)...)
		}
		stamps[i] = crc32.ChecksumIEEE(*text)
		return nil
	})
	return stamps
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

// walk notes each folder that it reads, and a checksum of the names in it.
type walk struct {
	folders []string
	names   []uint32
}

// leftBehind is true of what Ghidra, Python and file managers leave in an installation.
func leftBehind(name string) bool {
	return strings.HasPrefix(name, ".") || name == "__pycache__" || strings.HasSuffix(name, "$py.class") ||
		strings.HasSuffix(name, ".lock") || strings.HasSuffix(name, ".ulock")
}

func (w *walk) read(dir string) []os.DirEntry {
	entries, _ := os.ReadDir(dir)
	names := crc32.NewIEEE()
	for _, entry := range entries {
		if !entry.Type().IsRegular() || !leftBehind(entry.Name()) {
			fmt.Fprintln(names, entry.Name(), entry.Type())
		}
	}
	w.folders, w.names = append(w.folders, dir), append(w.names, names.Sum32())
	return entries
}

// subfolders includes links.
func (w *walk) subfolders(dir string) (paths []string) {
	for _, entry := range w.read(dir) {
		if !entry.Type().IsRegular() {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

func subfolders(dir string) []string { return new(walk).subfolders(dir) }

// filesBelow appends the files in a tree.
func (w *walk) filesBelow(files []string, dir string) []string {
	for _, entry := range w.read(dir) {
		switch path := dir + string(filepath.Separator) + entry.Name(); {
		case leftBehind(entry.Name()):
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
