package builtin

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"math/rand/v2"
	"runtime/metrics"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// examine takes a file through every stage. It goes below Call, which would hide a panic.
func examine(file []byte, format, architecture string) error {
	image, err := objfile.Open(file, target.Target{Identity: target.Identity{Format: format, Architecture: architecture, EntryPoint: "0x10000"}})
	if err != nil {
		return err
	}
	p, err := program.New(image)
	if err != nil {
		return err
	}
	q := &question{image: image, program: p}
	for _, f := range p.Functions() {
		dossierOf(q, p.Body(f))
		p.RefsTo(f.Entry)
	}
	q.allNames()
	for _, s := range p.Strings() {
		s.From(s.Addr + uint64(s.Size()-1)/4).Value()
	}
	for _, pointer := range p.Pointers {
		p.Uses(program.Place{Addr: pointer.Addr})
	}
	outline(p)
	return nil
}

// allocated returns about the number of bytes that do allocates.
func allocated(do func()) uint64 {
	total := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	before := total()
	do()
	return total() - before
}

type seed struct {
	file                 []byte
	format, architecture string
}

func seeds(t testing.TB) []seed {
	var all []seed
	paths := testenv.Column(fixturesWithHeaders(t), func(name string) string { return testenv.Fixture(t, name) })
	for _, path := range append(paths, "testdata/links/calls.dll", "testdata/links/calls-stripped.dylib", "testdata/links/texts-offsets.so") {
		opened, err := target.Open(path, target.Options{})
		testenv.Must(t, err)
		file := []byte(testenv.Content(t, path))[opened.Offset:][:opened.Size]
		all = append(all, seed{file, opened.Format, opened.Architecture})
		image, err := objfile.Open(file, opened)
		testenv.Must(t, err)
		if image.NoCode == "" {
			code := slices.IndexFunc(image.Sections, func(s objfile.Section) bool { return strings.HasSuffix(s.Name, "text") })
			all = append(all, seed{image.Sections[code].Bytes, target.Raw, opened.Architecture})
		}
	}
	return all
}

func FuzzImage(f *testing.F) {
	for _, s := range seeds(f) {
		f.Add(s.file, s.format, s.architecture)
	}
	f.Fuzz(func(_ *testing.T, file []byte, format, architecture string) {
		_ = examine(file, format, architecture) // an error is a right outcome
	})
}

// Most of a small binary is zeros, so this aims at the bytes that are not.
func TestDamagedFilesFailCleanly(t *testing.T) {
	const mutantsPerSeed, maxAllocated = 100, 64 << 20
	random := rand.New(rand.NewPCG(1, 2))
	var refused int
	for _, s := range seeds(t) {
		for range mutantsPerSeed {
			file := mutate(random, s.file)
			if used := allocated(func() {
				if examine(file, s.format, s.architecture) != nil {
					refused++
				}
			}); used > maxAllocated {
				t.Fatalf("a damaged %s file of %d bytes took %d", s.format, len(file), used)
			}
		}
	}
	if refused == 0 {
		t.Error("no damage was noticed")
	}
}

func mutate(random *rand.Rand, original []byte) []byte {
	file := bytes.Clone(original)
	for changes := 1 + random.IntN(6); changes > 0; {
		at := random.IntN(len(file))
		if original[at] == 0 && random.IntN(64) != 0 {
			continue
		}
		changes--
		extremes := []uint64{0, 1, 1 << 31, 1<<32 - 1, 1 << 63, 1<<64 - 1, random.Uint64()}
		value := binary.LittleEndian.AppendUint64(nil, extremes[random.IntN(len(extremes))])
		size := 1 << random.IntN(4)
		copy(file[at&^(size-1):], value[:size])
	}
	return file
}

const sectionOffsetField, sectionSizeField = 24, 32

// sectionHeader returns a 64-bit ELF file from the start of one section's header.
func sectionHeader(file []byte, parsed *elf.File, name string) []byte {
	index := slices.Index(parsed.Sections, parsed.Section(name))
	return file[binary.LittleEndian.Uint64(file[0x28:])+uint64(index)*64:]
}

func TestDamagedHeadersAreRefusedEveryTime(t *testing.T) {
	file := fixtureBytes(t, "ledger-x86_64")
	parsed, err := elf.NewFile(bytes.NewReader(file))
	testenv.Must(t, err)
	binary.LittleEndian.PutUint64(sectionHeader(file, parsed, ".rodata")[sectionOffsetField:], uint64(len(file)))
	binary.LittleEndian.PutUint16(file[0x38:], 0) // with no segments, there is nothing else to go by
	s := open(t, writeTemp(t, file))
	for _, operation := range []string{ops.ListSegments, ops.ListSegments, ops.ListProcedures} {
		if message := s.refusal(operation, nil, fault.UnsupportedTarget); !strings.Contains(message, "a section is cut short") {
			t.Error(message)
		}
	}
}

func TestSymbolsSharingOneLongName(t *testing.T) {
	const symbols, nameLength = 20_000, 500_000 // 10 GB, if each name were copied
	file := fixtureBytes(t, "ledger-x86_64")
	parsed, err := elf.NewFile(bytes.NewReader(file))
	testenv.Must(t, err)
	replace := func(section string, contents []byte) {
		header := sectionHeader(file, parsed, section)
		binary.LittleEndian.PutUint64(header[sectionOffsetField:], uint64(len(file)))
		binary.LittleEndian.PutUint64(header[sectionSizeField:], uint64(len(contents)))
		file = append(file, contents...)
	}
	symbol, err := binary.Append(nil, binary.LittleEndian, elf.Sym64{Name: 1, Info: byte(elf.STT_FUNC), Shndx: 1, Value: parsed.Entry})
	testenv.Must(t, err)
	replace(".symtab", bytes.Repeat(symbol, symbols))
	replace(".strtab", bytes.Repeat([]byte("a"), nameLength))
	s := open(t, writeTemp(t, file))
	used := allocated(func() {
		if message := s.refusal(ops.ListProcedures, nil, fault.UnsupportedTarget); !strings.Contains(message, "is damaged: its tables describe") {
			t.Error(message)
		}
	})
	if used > 5*uint64(len(file)) {
		t.Errorf("refusing %d bytes took %d", len(file), used)
	}
	// The headers are sound, so what needs only them still works.
	s.answer(ops.ListSegments, nil)
}

func TestHostileCodeIsRefusedOrCheap(t *testing.T) {
	endless := rawImage(t, target.AMD64, bytes.Repeat([]byte{0x50}, maxFunctionBytes+1))
	if used := allocated(func() { endless.refusal(ops.AnalyzeFunction, args{"procedure": "entry"}, fault.ResourceConstraint) }); used > 8*maxFunctionBytes {
		t.Errorf("refusing a function that is too long took %d bytes", used)
	}
	// Each jump over a byte makes a range, and each edge repeats every range.
	scattered := rawImage(t, target.AMD64, bytes.Repeat([]byte{0xeb, 0x01, 0x06}, 5000))
	scattered.refusal(ops.AnalyzeFunction, args{"procedure": "entry"}, fault.ResourceConstraint)
	scattered.answer(ops.ProcedureAssembly, args{"procedure": "entry"})

	// Each branch leaves a state waiting.
	const branches = 200_000
	branching := rawImage(t, target.AMD64, bytes.Repeat([]byte{0x74, 0x00}, branches))
	if used := allocated(func() { branching.answer(ops.ListProcedures, nil) }); used > 1000*branches {
		t.Errorf("%d branches took %d bytes", branches, used)
	}
}
