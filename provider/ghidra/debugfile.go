package ghidra

import (
	"errors"
	"os"
	"path/filepath"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
)

// debugFolder is where the bridge's DebugFile.java has Ghidra look for the debug file of an ELF or PE target.
const debugFolder = "debug"

// copyDebugFile puts a digest-checked copy where Ghidra looks for one, and returns that path within the scratch folder.
func (s *start) copyDebugFile(folder scratch) (string, error) {
	t := s.target
	name := filepath.Join(debugFolder, "target.pdb")
	switch id := t.Debug.BuildID; {
	case t.Format == target.ELF && len(id) > 2:
		name = filepath.Join(debugFolder, id[:2], id[2:]+".debug")
	case t.Format == target.ELF:
		name = filepath.Join(debugFolder, t.DebugFileName)
	case t.Format != target.PE:
		name = filepath.Join(t.Document()+".dSYM", "Contents", "Resources", "DWARF", t.Document())
	}
	path := filepath.Join(string(folder), name)
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	var file *os.File
	if err == nil {
		file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	}
	if err == nil {
		err = errors.Join(t.Debug.CopyTo(file), file.Close())
	}
	if err != nil {
		return "", fault.File("copy the debug file to", tempDir(s.env), err)
	}
	return name, nil
}
