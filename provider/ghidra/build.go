package ghidra

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/core/target"
)

// engineFacts are the parameters of a profile that describe an installation. They come from
// content alone, so every copy of an installation has the same.
type engineFacts struct {
	Build      engineBuild `json:"engine_build"`
	Extensions []extension `json:"extensions,omitempty"`
}

type engineBuild struct {
	Release string `json:"release"` // PUBLIC in an official release, and usually DEV in a build from source
	Code    string `json:"code"`    // a digest of jars, native programs, patches and launch options
	Data    string `json:"data"`    // a digest of type archives, Function ID databases, the processor's description and the like
}

// processorModules names the module that describes each architecture.
var processorModules = map[string]string{
	target.X86: "x86", target.AMD64: "x86", target.ARM: "ARM", target.Thumb: "ARM", target.ARM64: "AARCH64", target.MIPS: "MIPS", target.RISCV: "RISCV",
	target.PowerPC: "PowerPC", target.Hexagon: "Hexagon", target.MOS6502: "6502", target.M68K: "68000",
}

// identify returns what the profile says of this installation, for an architecture or, given "", for all.
// Every command pays for it, so content is read only when a file's stamp has changed.
// The fingerprint, which is particular to this machine, covers those.
func (s *setup) identify(st *store.Store, architecture string) (facts engineFacts, fingerprint string) {
	processor := processorModules[architecture]
	var known struct {
		Listing     listing  `json:"listing"`
		Fingerprint string   `json:"fingerprint"`
		Digests     []string `json:"digests"`
	}
	var text bytes.Buffer
	key := s.dir + "\n" + processor
	worthKeeping := !st.Get(store.Engines, key, &text) || canon.Value(text.Bytes()).Decode(&known) != nil || !known.Listing.holds(s.dir)
	if worthKeeping {
		known.Listing = s.list(processor)
	}
	groups := []fileGroup{{root: s.dir, files: known.Listing.Code.below(s.dir)}, {root: s.dir, files: known.Listing.Data.below(s.dir)}}
	for _, e := range s.extensions {
		groups = append(groups, fileGroup{root: e.dir, files: slices.DeleteFunc(new(walk).filesBelow(nil, e.dir), compiledOnFirstUse)})
	}
	options := s.shapingOptions()
	stamps := sha256.New()
	fmt.Fprintln(stamps, s.bridge(), s.java, s.application, s.launch, options)
	for _, group := range groups {
		fmt.Fprintln(stamps, stampsOf(group.files))
	}
	fingerprint = fmt.Sprintf("%x", stamps.Sum(nil))

	if known.Fingerprint != fingerprint || len(known.Digests) != len(groups) {
		worthKeeping, known.Fingerprint, known.Digests = true, fingerprint, nil
		groups[0].options = options
		for _, group := range groups {
			known.Digests = append(known.Digests, group.digest())
		}
	}
	if worthKeeping {
		st.Put(store.Engines, key, bytes.NewReader(canon.MustMarshal(known)))
	}
	facts.Build = engineBuild{s.application.first("application.release.name"), known.Digests[0], known.Digests[1]}
	for i, e := range s.extensions {
		e.Content = known.Digests[2+i]
		facts.Extensions = append(facts.Extensions, e)
	}
	return facts, fingerprint
}

// build fingerprints the bridge and the engine by content alone, so that machines can share what they store.
func (s *setup) build(engine engineFacts) string {
	return canon.MustMarshal([]any{s.bridge(), s.version(), engine}).Digest()
}

// fileGroup is files below one folder, in a fixed order, with any settings that belong to them.
type fileGroup struct {
	root    string
	files   []string
	options []string
}

// shapingOptions are the system properties and variables that launch.properties sets, for any system.
func (s *setup) shapingOptions() (options []string) {
	for _, key := range slices.Sorted(maps.Keys(s.launch)) {
		for _, value := range s.launch[key] {
			// The command line overrides each of these folders.
			folder := strings.HasPrefix(value, "-Dapplication.") || strings.HasPrefix(value, "-Djava.io.tmpdir=")
			if strings.HasPrefix(key, "ENVVARS") || strings.HasPrefix(key, "VMARGS") && strings.HasPrefix(value, "-D") && !folder {
				options = append(options, key+"="+expand(s.env, value))
			}
		}
	}
	return options
}

// compiledOnFirstUse is true of a processor description that an extension may ship as source alone.
func compiledOnFirstUse(path string) bool {
	return strings.HasSuffix(path, ".sla") && isFile(path+"spec")
}

func (g fileGroup) digest() string {
	sum := sha256.New()
	fmt.Fprintln(sum, g.options)
	for _, path := range g.files {
		fmt.Fprintln(sum, filepath.ToSlash(strings.TrimPrefix(path, g.root)))
		describeContent(sum, path)
	}
	return fmt.Sprintf("%.8x", sum.Sum(nil))
}

// describeContent writes checksums, which are enough to tell builds apart and many times faster than a hash.
// A jar has its own, which leave out the times of its entries. Ghidra too does without a file that cannot be read.
func describeContent(w io.Writer, path string) {
	if strings.HasSuffix(path, ".jar") {
		if jar, err := zip.OpenReader(path); err == nil {
			defer jar.Close()
			for _, entry := range slices.SortedFunc(slices.Values(jar.File), func(a, b *zip.File) int { return strings.Compare(a.Name, b.Name) }) {
				fmt.Fprintln(w, entry.Name, entry.UncompressedSize64, entry.CRC32)
			}
			return
		}
	}
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		fmt.Fprintln(w, checksum(file))
	}
}
