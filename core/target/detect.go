package target

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"

	"github.com/rea-conform/rea/core/fault"
)

// Detection reads headers only. The debug/* readers would load whole
// symbol tables on every cache hit, and refuse odd files that Ghidra can analyse.

var (
	errTruncated     = errors.New("is truncated: its headers describe more bytes than it has")
	errUnknownFormat = errors.New("is not an ELF, Mach-O or PE file")
)

// IsTruncated reports whether Open failed on a file that starts as a binary does, but is cut short.
func IsTruncated(err error) bool { return errors.Is(err, errTruncated) }

func (t *Target) detect(file *io.SectionReader) error {
	if t.Size == 0 {
		return fault.New(fault.UnsupportedTarget, "%s is empty.", t.Path).Remedy("Check that the file was built or copied in full.")
	}
	if t.Format == Raw {
		return t.placeRaw(file)
	}
	wanted := t.Architecture
	switch err := t.readHeader(file); {
	case errors.Is(err, errTruncated):
		return fault.New(fault.UnsupportedTarget, "%s %w.", t.Path, err).Remedy("Build, copy or download the file again.")
	case fault.Is(err, fault.InvalidRequest):
		return err
	case errors.Is(err, errUnknownFormat) && t.refuseHexText(file) != nil:
		return t.refuseHexText(file)
	case errors.Is(err, errUnknownFormat) && readVectorTable(file).evident():
		return fault.New(fault.UnsupportedTarget, "%s %w, but starts like Cortex-M firmware.", t.Path, err).Remedy("%s", readVectorTable(file).advice())
	case err != nil:
		return fault.New(fault.UnsupportedTarget, "%s %w.", t.Path, err).
			Remedy("Give an ELF, Mach-O or PE file. For bare machine code, give the format raw-binary, an architecture and an entry point.")
	case t.Format != MachOUniversal && wanted != "" && wanted != t.Architecture && (wanted != Thumb || t.Architecture != ARM):
		return invalidOption("architecture", fault.InvalidValue, "%s holds %s code, not %s.", t.Name(), t.Architecture, wanted)
	}
	if t.Architectures == nil {
		t.Architectures = []string{t.Architecture}
	}
	return nil
}

func (t *Target) readHeader(file *io.SectionReader) error {
	magic := make([]byte, min(8, t.Size))
	if _, err := file.ReadAt(magic, 0); err != nil {
		return fmt.Errorf("cannot be read: %w", err)
	}
	has := func(prefix string) bool { return bytes.HasPrefix(magic, []byte(prefix)) }
	switch {
	case has("\x7fELF"):
		return t.readELF(file)
	case has("MZ"):
		return t.readPE(file)
	case machOOrder(magic) != nil:
		return t.readMachO(file)
	case has("\xca\xfe\xba\xbe"), has("\xca\xfe\xba\xbf"):
		return t.readUniversal(file, magic[3] == 0xbf)
	case has("#!"):
		return errors.New("is a script, not machine code")
	case has("!<arch>\n"), has("PK\x03\x04"), has("\x1f\x8b"):
		return errors.New("is an archive; extract the binary from it")
	case has("\x00asm"):
		return errors.New("is WebAssembly, which rea does not analyse")
	case has("version "):
		return errors.New("is text, perhaps a Git LFS pointer in place of the binary")
	}
	return errUnknownFormat
}

// readAt decodes the fixed-size value at an offset.
func readAt(file *io.SectionReader, order binary.ByteOrder, offset uint64, into any) error {
	if !holds(file, offset, 0) || binary.Read(io.NewSectionReader(file, int64(offset), file.Size()), order, into) != nil {
		return errTruncated
	}
	return nil
}

// holds reports whether a range of bytes lies inside the file.
func holds(file *io.SectionReader, offset, size uint64) bool {
	total := uint64(file.Size())
	return offset <= total && size <= total-offset
}
