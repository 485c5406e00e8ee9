package target

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"path/filepath"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// DigestPrefix starts the name of a target whose bytes are not at hand.
const DigestPrefix = "sha256:"

// Executable is the kind of every target that rea analyses, libraries and objects included.
const Executable = "executable"

// The formats.
const (
	ELF            = "elf"
	MachO          = "mach-o"
	MachOUniversal = "mach-o-universal"
	PE             = "pe"
	Raw            = "raw-binary"
)

// The architectures that a provider treats specially.
const (
	X86     = "x86"
	AMD64   = "x86_64"
	ARM     = "arm"
	Thumb   = "thumb" // raw images only
	ARM64   = "arm64"
	MIPS    = "mips"
	RISCV   = "riscv"
	PowerPC = "powerpc"
	Hexagon = "hexagon"
	MOS6502 = "6502"
	M68K    = "m68k"
)

// Identity is the path-free part of a target, which query ids hash.
type Identity struct {
	SHA256       string `json:"sha256"`
	Kind         string `json:"kind"`
	Format       string `json:"format"`
	Architecture string `json:"architecture"`
	EntryPoint   string `json:"entry_point,omitzero"` // raw images only
}

// Facts are what a header states beyond the identity. The JSON names are those
// of the profile parameters, so a profile supplies them when the file is absent.
type Facts struct {
	Architectures []string `json:"available_architectures"` // the processor families, sorted
	Role          string   `json:"executable_role"`         // PE: application, shared-library or non-executable
	Managed       bool     `json:"managed"`                 // PE: holds .NET metadata
	// DebugFileName is the name of the separate debug file that the target names. No profile has it.
	DebugFileName string `json:"debug_file_name,omitzero"`
}

// Target is an opened binary.
type Target struct {
	Path string `json:"path"` // absolute, or "sha256:<hex>"
	Identity
	Facts `json:"-"`
	// Offset and Size locate the image in the file: the chosen slice of a
	// universal Mach-O, and otherwise all of it.
	Offset int64 `json:"-"`
	Size   int64 `json:"-"`
	// Slices holds the architecture of each slice of a universal Mach-O, sorted.
	Slices []string `json:"-"`
	// Handlers holds the code that the vector table of a raw Cortex-M image names, the reset
	// handler first. Any other raw image starts at its first byte.
	Handlers []uint64 `json:"-"`
	// ReadOnly is set if such an image lies in flash memory.
	ReadOnly bool   `json:"-"`
	Damage   Damage `json:"-"`
	// Debug is the debug file that was given, or that lies beside the target and matches it; or nil.
	Debug *DebugFile `json:"-"`
}

// Options say how to read a file where its header does not.
type Options struct {
	Format       string // "" or Raw
	Architecture string // of a raw image, or the slice of a universal Mach-O
	EntryPoint   string // of a raw image
	DebugFile    string // separate DWARF or a PDB
}

// Open hashes and identifies the file at path. For "sha256:<hex>" the result is
// Absent, and holds only the digest and the options.
func Open(path string, options Options) (Target, error) {
	options, err := options.checked()
	if err != nil {
		return Target{}, err
	}
	t := Target{Path: path, Identity: Identity{Kind: Executable, Format: options.Format, Architecture: options.Architecture, EntryPoint: options.EntryPoint}}
	if t.Absent() {
		t.SHA256 = strings.ToLower(path[len(DigestPrefix):])
		t.Path = DigestPrefix + t.SHA256
		if !canon.IsDigest(t.SHA256) {
			return Target{}, invalidOption("path", fault.InvalidFormat, "A sha256: target takes the 64 hex digits of the binary's SHA-256.")
		}
		return t, nil
	}
	t.Path = userfile.Absolute(path)
	file, size, err := userfile.Open(t.Path)
	if err != nil {
		return Target{}, unreadable(t.Path, err)
	}
	defer file.Close()
	t.Size = size
	if err := t.detect(io.NewSectionReader(file, 0, size)); err != nil {
		return Target{}, err
	}
	sum := sha256.New()
	if _, err := io.CopyN(sum, file, size); err != nil {
		return Target{}, unreadable(t.Path, err)
	}
	t.SHA256 = hex.EncodeToString(sum.Sum(nil))
	if err := t.findDebugFile(file, options.DebugFile); err != nil {
		return Target{}, err
	}
	return t, nil
}

// Absent reports whether the target is known by its digest alone.
func (t Target) Absent() bool { return strings.HasPrefix(t.Path, DigestPrefix) }

// Name returns the file name, for display.
func (t Target) Name() string { return filepath.Base(t.Path) }

// Portable returns the envelope of an error as a file holds it: naming the target, and not its folder.
func (t Target) Portable(err error) *fault.Error {
	e := *fault.From(err)
	inJSON := func(text string) string { return strings.Trim(canon.Quote(text).String(), `"`) }
	shorten := strings.NewReplacer(t.Path, t.Name(), inJSON(t.Path), inJSON(t.Name()))
	if filepath.IsAbs(t.Path) {
		e.Message, e.Remediation.Action = shorten.Replace(e.Message), shorten.Replace(e.Remediation.Action)
		// Details that no longer parse are left out.
		e.Details, _ = canon.Parse([]byte(shorten.Replace(e.Details.String())))
	}
	return &e
}

// Document returns the name of the target's only document.
func (id Identity) Document() string { return "target-" + id.SHA256[:12] + ".bin" }

// Processor returns the family of the architecture, which may name a subtype or a language.
func (id Identity) Processor() string {
	if id.Format == MachOUniversal {
		return sliceFamily(id.Architecture)
	}
	return cmp.Or(languageProcessors[id.Architecture], id.Architecture)
}

// Options returns those under which its file opens as this target.
func (id Identity) Options() Options {
	options := Options{Architecture: id.Architecture, EntryPoint: id.EntryPoint}
	if id.Format == Raw {
		options.Format = Raw
	}
	return options
}

// Overlay returns id, overwritten with all that is known about t, which for an
// Absent target may be the digest alone.
func (t Target) Overlay(id Identity) Identity {
	return Identity{t.SHA256, id.Kind, cmp.Or(t.Format, id.Format), cmp.Or(t.Architecture, id.Architecture), cmp.Or(t.EntryPoint, id.EntryPoint)}
}

// Fits reports whether id agrees with all that is known about t.
func (t Target) Fits(id Identity) bool { return t.Overlay(id) == id }

// NeedBytes returns an error if the target is Absent.
func (t Target) NeedBytes() error {
	if !t.Absent() {
		return nil
	}
	return fault.New(fault.TargetUnavailable, "No answer to this question is held for %s, and a new one needs the binary itself.", t.Path).
		Remedy("Give the binary's path, or a snapshot file or transcript that holds the answer.")
}

// CopyTo writes the image to w, and fails if the file is no longer the one that
// was opened. After an error, discard whatever was written.
func (t Target) CopyTo(w io.Writer) error {
	if err := t.NeedBytes(); err != nil {
		return err
	}
	file, _, err := userfile.Open(t.Path)
	if err != nil {
		return unreadable(t.Path, err)
	}
	defer file.Close()
	sum := sha256.New()
	_, err = io.CopyN(sum, file, t.Offset)
	if err == nil {
		_, err = io.CopyN(io.MultiWriter(sum, w), file, t.Size)
	}
	if err == nil {
		_, err = io.Copy(sum, file)
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return fault.File("copy the target", t.Path, err)
	}
	if hex.EncodeToString(sum.Sum(nil)) != t.SHA256 {
		return fault.New(fault.ArtifactChanged, "%s has changed since it was opened.", t.Path).Remedy("Open the target again.")
	}
	return nil
}

func unreadable(path string, err error) error {
	e := fault.File("read the target", path, err)
	if e.Code == fault.InvalidRequest {
		return fault.New(fault.TargetUnavailable, "%s", e.Message).Remedy("Give the path of an ELF, Mach-O or PE file.")
	}
	return e
}

func invalidOption(name string, reason fault.Reason, format string, args ...any) error {
	return fault.Invalid("open_binary", reason.Issue(name, format, args...))
}
