package target

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// PDB is the format of a debug file for a PE target. Other debug files have their target's format.
const PDB = "pdb"

// DebugFile is separate debug information that belongs to a target. Of a Target it has the path, the digest, the format and the extent.
type DebugFile struct {
	Target
	BuildID string // in hex; empty for a target that knows the file by its checksum
}

// debugMarks are what ties a binary and its debug file together.
type debugMarks struct {
	buildID  string // ELF's build id, Mach-O's UUID, or a PDB's GUID and age
	link     string // the name of the debug file, without any folder
	checksum uint32 // of that file
	dwarf    bool   // the file holds DWARF itself
}

func (t *Target) readMarks(file io.ReaderAt) debugMarks {
	image := io.NewSectionReader(file, t.Offset, t.Size)
	switch t.Format {
	case ELF:
		return elfMarks(image)
	case PE:
		return peMarks(image)
	case MachO, MachOUniversal:
		return machOMarks(image)
	case PDB:
		return pdbMarks(image)
	}
	return debugMarks{}
}

// baseName leaves a binary no way to lead rea out of its own folder.
func baseName(path string) string {
	const longest = 255
	name := path[strings.LastIndexAny(path, `/\:`)+1:]
	if len(name) > longest || strings.Trim(name, ".") == "" {
		return ""
	}
	return strings.ToValidUTF8(name, "\ufffd")
}

// findDebugFile takes the file that was given, or else one that lies beside the target and matches it.
func (t *Target) findDebugFile(file io.ReaderAt, given string) (err error) {
	own := t.readMarks(file)
	switch {
	case own.dwarf && given != "":
		return invalidOption("debug_file", fault.InvalidValue, "%s holds DWARF of its own, so it takes no debug file.", t.Name())
	case own.dwarf:
		return nil
	}
	if t.DebugFileName = own.link; given != "" {
		t.Debug, err = t.openDebugFile(userfile.Absolute(given), own)
		return err
	}
	path, err := filepath.EvalSymlinks(t.Path)
	if err != nil {
		path = t.Path
	}
	var places []string
	switch folder := filepath.Dir(path); {
	case t.Format == MachO || t.Format == MachOUniversal:
		places = []string{path + ".dSYM"}
	case own.link != "":
		places = []string{filepath.Join(folder, own.link), filepath.Join(folder, ".debug", own.link)}
	}
	for _, place := range places {
		if t.Debug, err = t.openDebugFile(place, own); err == nil {
			break
		}
	}
	return nil // one that does not match is not used, and the overview says so
}

func (t *Target) openDebugFile(path string, own debugMarks) (*DebugFile, error) {
	if bundled, _ := os.ReadDir(filepath.Join(path, "Contents", "Resources", "DWARF")); len(bundled) == 1 {
		path = filepath.Join(path, "Contents", "Resources", "DWARF", bundled[0].Name())
	}
	file, size, err := userfile.Open(path)
	if err != nil {
		return nil, fault.File("read the debug file", path, err)
	}
	defer file.Close()
	refuse := func(format string, args ...any) (*DebugFile, error) {
		return nil, invalidOption("debug_file", fault.InvalidValue, "The debug file %s %s.", path, fmt.Sprintf(format, args...))
	}
	debug := &DebugFile{Target{Path: path, Size: size, Identity: Identity{Format: t.Format, Architecture: t.Architecture}}, own.buildID}
	switch t.Format {
	case PE:
		debug.Format = PDB
	case MachO, MachOUniversal:
		if debug.readHeader(io.NewSectionReader(file, 0, size)) != nil { // which chooses the slice
			return refuse("is not a dSYM for %s", t.Architecture)
		}
	}
	marks := debug.readMarks(file)
	switch {
	case own.buildID == "" && (t.Format != ELF || own.link == ""):
		return refuse("cannot be checked, since %s has no build id", t.Name())
	case t.Format == PE && marks.buildID == "":
		return refuse("is not a PDB, which is what a PE file takes")
	case own.buildID != "" && marks.buildID != own.buildID:
		return refuse("is not for this build: its build id is %s, and that of %s is %s", cmp.Or(marks.buildID, "missing"), t.Name(), own.buildID)
	case t.Format != PE && !marks.dwarf:
		return refuse("holds no DWARF")
	}
	sum, checksum := sha256.New(), crc32.NewIEEE()
	if _, err := io.CopyN(io.MultiWriter(sum, checksum), file, size); err != nil {
		return nil, fault.File("read the debug file", path, err)
	}
	if own.buildID == "" && checksum.Sum32() != own.checksum {
		return refuse("is not for this build: it does not have the checksum that %s states", t.Name())
	}
	debug.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return debug, nil
}
