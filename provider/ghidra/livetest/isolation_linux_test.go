package livetest

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

// systemFiles are all that Ghidra's processes may read or look for, beside their own folders.
var systemFiles = []struct{ pattern, reason string }{
	{`^/(proc|sys)(/|$)`, "the JVM sizes itself to the machine, and measures its helpers"},
	{`^/dev(/null|/u?random)?$`, "a sink, and seeds for the names of temporary files"},
	{`^/etc/ld\.so\.(cache|preload)$|/(glibc-hwcaps/[^/]+|tls|x86_64|aarch64|haswell|avx512_1|atomics)$`, "the dynamic loader's tables and folders"},
	{`/lib(c|m|dl|rt|pthread|z|stdc\+\+|gcc_s|nss_\w+|jli|jvm|java|net|nio|management)\.so(\.\d+)*$`, "the runtime libraries of the JVM and of Ghidra's native programs"},
	{`^/usr/(lib(64)?|share)/(locale|(.*/)?gconv)/|/zoneinfo/UTC0$`, "the C.UTF-8 locale and UTC, which are the same everywhere"},
	{`^/etc/(passwd|nsswitch\.conf)$|/nscd/socket$`, "the JVM looks its user up, though rea overrides the name and the home folder"},
}

var (
	tracedCall = regexp.MustCompile(`^\d+ +(\w+)\((?:\w+<([^>]*)>, )?[^"]*"([^"]*)"`)
	writes     = regexp.MustCompile(`O_WRONLY|O_RDWR|O_CREAT|^\d+ +(mkdir|unlink|rename|link|symlink|utime|f?chmod)`)
)

func TestGhidraSeesTheTargetAndItsInstallationAlone(t *testing.T) {
	installed, java, err := provider(t, nil, nil).Homes()
	testenv.Must(t, err)
	strace, err := exec.LookPath("strace")
	if err != nil {
		testenv.SkipLive(t, "%v", err)
	}
	machine, err := filepath.EvalSymlinks(t.TempDir())
	testenv.Must(t, err)
	put := func(path string, content []byte) {
		testenv.Must(t, os.MkdirAll(filepath.Dir(filepath.Join(machine, path)), 0o700))
		testenv.Must(t, os.WriteFile(filepath.Join(machine, path), content, 0o700))
	}
	targets := temptingTargets(t, machine, put)

	// Without this marker Ghidra writes locks beside its type archives, and a user who cannot gets no types.
	ghidra := filepath.Join(machine, "ghidra")
	testenv.LinkTree(t, installed, ghidra)
	testenv.Must(t, os.RemoveAll(filepath.Join(ghidra, "Ghidra", ".dbDirLock")))

	// A JDK whose java is the real one under strace.
	put("jdk/release", []byte(testenv.Content(t, filepath.Join(java, "release"))))
	put("jdk/bin/java", fmt.Appendf(nil, "#!/bin/sh\nexec '%s' -f -y --seccomp-bpf -e trace=%%file,connect -o '%s/trace' '%s/bin/java' \"$@\"\n", strace, machine, java))
	testenv.Must(t, os.Symlink(filepath.Join(java, "bin", "javac"), filepath.Join(machine, "jdk/bin/javac")))
	put("tmp/empty", nil)
	for name, folder := range map[string]string{
		"JAVA_HOME": "jdk", "TMPDIR": "tmp", "REA_CACHE_DIR": "rea", "HOME": "home", "XDG_CACHE_HOME": "cache", "LD_LIBRARY_PATH": "lib", "PATH": "bin",
	} {
		t.Setenv(name, filepath.Join(machine, folder))
	}
	t.Setenv("GHIDRA_INSTALL_DIR", ghidra)
	t.Setenv("TZ", "Asia/Tokyo")
	writable := []string{filepath.Join(machine, "tmp"), filepath.Join(machine, "rea")}
	own := slices.Concat([]string{ghidra, java}, linkedFolders(java), writable)

	for format, path := range targets {
		t.Run(format, func(t *testing.T) {
			p := private(t, path, target.Options{}, nil)
			if names := p.answer(t, ops.ListNames, nil).Result.String(); strings.Contains(names, "planted") {
				t.Error("a name came from another file")
			}
			for _, row := range ask[[]result.ProcedureRow](t, p, ops.ListProcedures, nil) {
				p.answer(t, ops.AnalyzeFunction, named(row.Address))
			}
			testenv.Must(t, p.analysis.Close())
			trace := testenv.Content(t, filepath.Join(machine, "trace"))
			contains(t, trace, p.target.Document(), `/decompile", [`)
			if strays := strayCalls(trace, own, writable); len(strays) > 0 {
				t.Errorf("%d calls reach outside, among them:\n%s", len(strays), strings.Join(strays[:min(200, len(strays))], ""))
			}
		})
	}
}

// temptingTargets builds files that name other files, and plants those where Ghidra would look.
func temptingTargets(t *testing.T, machine string, put func(path string, content []byte)) map[string]string {
	const buildID = "00112233445566778899aabbccddeeff00112233"
	elf := func(flag string) string {
		return build(t, "program.cc", "int planted(int a) { return a + 1; }\nint other(int a) { return a; }\nextern \"C\" int start() { return planted(other(1)); }",
			"-target", "x86_64-linux-gnu", "-static", "-Wl,-e,start", "-Wl,--build-id=0x"+buildID, flag)
	}
	put("cache/debuginfod_client/"+buildID+"/debuginfo", []byte(testenv.Content(t, elf("-g"))))

	windows := []string{"-target", "x86_64-w64-windows-gnu", "-Wl,-e,start", "-s"}
	library := func(export string, more ...string) string {
		put("vendor.def", []byte("LIBRARY vendor.dll\nEXPORTS\n"+export+"\n"))
		return build(t, "vendor.c", "int planted(int a) { return a + 1; }\nint start(void) { return 1; }",
			slices.Concat(windows, more, []string{"-shared", filepath.Join(machine, "vendor.def")})...)
	}
	put("lib/vendor.dll", []byte(testenv.Content(t, library("planted @7"))))
	imports := filepath.Join(machine, "vendor.a")
	library("planted @7 NONAME", "-Wl,--out-implib,"+imports)

	put("bin/swift", []byte("#!/bin/sh\n"))
	return map[string]string{
		"ELF with a build id": elf("-s"),
		"PE with an ordinal and a PDB": build(t, "program.c", "__declspec(dllimport) int planted(int);\nint start(void) { return planted(3) + 1; }",
			append(windows, imports, "-Wl,--pdb="+filepath.Join(machine, "program.pdb"))...),
		"Mach-O with Swift and a re-export": build(t, "program.s",
			".globl _$s4main3runyyF\n.p2align 2\n_$s4main3runyyF: ret\n.section __TEXT,__swift5_reflstr\n.asciz \"x\"\n.section __TEXT,__swift5_typeref\n.asciz \"x\"\n",
			"-target", "arm64-apple-macos11", "-shared", "-Wl,-reexport_library,"+testenv.Fixture(t, "src/libSystem.tbd")),
	}
}

// linkedFolders returns the places that are part of a JDK through a link, as its settings in /etc are on Debian.
func linkedFolders(java string) (folders []string) {
	_ = filepath.WalkDir(java, func(path string, entry os.DirEntry, _ error) error {
		if destination, err := filepath.EvalSymlinks(path); err == nil && entry.Type()&os.ModeSymlink != 0 {
			folders = append(folders, destination)
		}
		return nil
	})
	return folders
}

// strayCalls returns the first call on each path that is not allowed.
func strayCalls(trace string, own, writable []string) (strays []string) {
	seen := map[string]bool{}
	for line := range strings.Lines(trace) {
		if strings.Contains(line, "sa_family=AF_INET") {
			strays = append(strays, line)
		}
		call := tracedCall.FindStringSubmatch(line)
		if call == nil || call[3] == "" { // the latter is about a file that is already open
			continue
		}
		name, path := call[1], call[3]
		if !filepath.IsAbs(path) { // a call with no folder of its own is relative to the scratch folder
			path = filepath.Join(cmp.Or(call[2], writable[0]+"/scratch"), path)
		}
		if !allowed(name, path, writes.MatchString(line), own, writable) && !seen[path] {
			seen[path], strays = true, append(strays, name+" "+filepath.Clean(path)+"\n")
		}
	}
	return strays
}

func allowed(call, spelled string, writing bool, own, writable []string) bool {
	path := filepath.Clean(spelled)
	within := func(folder string) bool { return strings.HasPrefix(path+"/", folder+"/") }
	above := func(folder string) bool { return strings.HasPrefix(folder, strings.TrimSuffix(path, "/")+"/") }
	switch {
	case slices.ContainsFunc(writable, within):
		return true
	case slices.ContainsFunc(own, within):
		return !writing || strings.HasSuffix(path, ".sla.lock") // 12.2 locks a processor's description if it can
	case call == "execve":
		return false
	case slices.ContainsFunc(own, above):
		return !strings.HasPrefix(call, "open") // resolving a path visits each folder on it
	}
	for _, file := range systemFiles {
		if regexp.MustCompile(file.pattern).MatchString(path) {
			return true
		}
	}
	return false
}
