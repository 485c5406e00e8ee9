package ghidra

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/store"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
)

// toolkit is what is built once for an installation, and says nothing about any target:
// the compiled bridge and, later, a class-data archive. Each file is named by its checksum.
type toolkit struct {
	jar     string
	archive string // "" if there is none yet
	folder  string // where an archive belongs; "" if the kit is not kept
}

// keptToolkits is how many installations, or versions of rea, keep their toolkit.
const keptToolkits = 3

// classPath puts the bridge just before Ghidra's jar for the decompiler, one of whose classes it replaces.
func (k toolkit) classPath(decompiler string) []string {
	paths := filepath.SplitList(readFromJar(k.jar, classPathEntry))
	if at := slices.Index(paths, decompiler); at >= 0 {
		return slices.Insert(paths, at, k.jar)
	}
	return append(paths, k.jar)
}

// options are java's for using the archive, or else for making it.
func (k toolkit) options() []string {
	switch {
	case k.archive != "":
		return []string{"-XX:SharedArchiveFile=" + k.archive}
	case k.folder != "":
		return []string{"-XX:DumpLoadedClassList=classes.txt", "-Drea.archive.folder=" + k.folder}
	}
	return nil
}

// withArchiveFor returns the kit with an archive of its own for a Ghidra that does not analyse, and so loads other classes.
func (k toolkit) withArchiveFor(purpose string) toolkit {
	if k.folder != "" {
		k.folder = filepath.Join(k.folder, purpose)
		k.archive = sealedFile(k.folder, ".jsa")
		_ = os.Mkdir(k.folder, 0o700) // without it there is no archive, and Ghidra starts more slowly
	}
	return k
}

// tools returns the kept toolkit, or compiles the bridge. Ephemeral runs share the kit too.
func (s *start) tools(ctx context.Context, folder scratch) (toolkit, error) {
	st, classPath := s.toolStore, s.classPath()
	// Java drops an archive without a word if any jar has been touched, or under other options.
	var key strings.Builder
	fmt.Fprintln(&key, s.bridge(), s.java, s.installation.launch, stampsOf(classPath))
	name := store.Name(key.String())
	for {
		if kit, ok := findToolkit(st, name); ok {
			return kit, nil
		}
		s.report("compiling the bridge, once for this Ghidra")
		if unlock, ok := st.TryLock(name); ok {
			defer unlock()
			break
		}
		if err := pause(ctx); err != nil {
			return toolkit{}, err
		}
	}
	if kit, ok := findToolkit(st, name); ok {
		return kit, nil
	}
	jar, err := s.compile(ctx, classPath, folder)
	if err != nil {
		return toolkit{}, err
	}
	if kit, ok := keepToolkit(st, name, jar); ok {
		return kit, nil
	}
	kit := toolkit{jar: filepath.Join(string(folder), "bridge.jar")}
	if err := os.WriteFile(kit.jar, jar, 0o600); err != nil {
		return kit, fault.File("write to", tempDir(s.env), err)
	}
	return kit, nil
}

func findToolkit(st *store.Store, name string) (toolkit, bool) {
	tools := st.Existing(store.Tools)
	if tools == "" {
		return toolkit{}, false
	}
	kit := toolkit{folder: filepath.Join(tools, name)}
	if kit.jar = sealedFile(kit.folder, ".jar"); kit.jar == "" {
		return kit, false
	}
	kit.archive = sealedFile(kit.folder, ".jsa")
	_ = os.Chtimes(kit.folder, time.Now(), time.Now())
	return kit, true
}

func keepToolkit(st *store.Store, name string, jar []byte) (toolkit, bool) {
	tools := st.Writable(store.Tools)
	if tools == "" || strings.Contains(tools, listSeparator) { // which a class path cannot hold
		return toolkit{}, false
	}
	kit := toolkit{folder: filepath.Join(tools, name)}
	os.RemoveAll(kit.folder) // an archive fits only the very jar that it was made from
	others := glob(below(tools, "*"))
	slices.SortFunc(others, func(a, b string) int { return modified(b).Compare(modified(a)) })
	for _, old := range others[min(keptToolkits-1, len(others)):] {
		os.RemoveAll(old)
	}
	kit.jar = filepath.Join(kit.folder, checksum(bytes.NewReader(jar))+".jar")
	err := os.MkdirAll(kit.folder, 0o700)
	if err == nil {
		err = atomicfile.WriteBytes(kit.jar, true, jar)
	}
	if err != nil {
		st.Failed(err)
	}
	return kit, err == nil
}

func modified(path string) time.Time {
	if info, err := os.Stat(path); err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// sealedFile returns a file whose name is still its checksum, or "". Java checks neither
// kind of file, so a damaged one is removed here before it can run.
func sealedFile(folder, extension string) string {
	for _, path := range glob(below(folder, "*"+extension)) {
		if file, err := os.Open(path); err == nil {
			sum := checksum(file)
			file.Close()
			if filepath.Base(path) == sum+extension {
				return path
			}
		}
		os.Remove(path)
	}
	return ""
}

func checksum(r io.Reader) string {
	sum := crc32.New(crc32.MakeTable(crc32.Castagnoli))
	if _, err := io.Copy(sum, r); err != nil {
		return ""
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}
