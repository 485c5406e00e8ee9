//go:build unix

package ghidra

import (
	"archive/zip"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func openFixture(t *testing.T, name string, options target.Options) target.Target {
	opened, err := target.Open(testenv.Fixture(t, name), options)
	testenv.Must(t, err)
	return opened
}

func TestProfileTellsEnginesApart(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	seen := map[string]string{}
	moved := func(cause string) {
		terms := w.bind(stored, app).Terms()
		for _, id := range []string{terms.Profile.Digest, terms.Build} {
			if earlier, repeated := seen[id]; repeated {
				t.Errorf("after %s the digest or the build is as after %s", cause, earlier)
			}
			seen[id] = cause
		}
	}
	moved("the start")
	w.write("ghidra/Ghidra/application.properties", "application.version=12.1.4\napplication.release.name=DEV\napplication.java.min=21")
	moved("a build from source")
	w.write("ghidra/support/launch.properties", "VMARGS=-Dfile.encoding=Latin1")
	moved("a system property")
	for _, file := range []string{
		"Ghidra/Features/Base/lib/Base.jar", "Ghidra/Features/Base/lib/library.jar", "Ghidra/patch/fix.jar", fakeDecompiler("."),
		"Ghidra/Processors/x86/data/languages/x86.slaspec", "Ghidra/Processors/x86/data/languages/x86.sla",
		"Ghidra/Features/FunctionID/data/vs.fidbf", "Ghidra/Features/Base/data/typeinfo/win32/windows_vs12_64.gdt",
		"Ghidra/Extensions/Mine/Module.manifest", "Ghidra/Extensions/Mine/lib/Mine.jar",
	} {
		for i, content := range []string{"one", "two"} {
			testenv.Must(t, os.Chtimes(w.write("ghidra/"+file, content), time.Time{}, time.Unix(int64(i), 0)))
			moved(file + " " + content)
		}
	}
}

func TestReplacedFileWithItsOldSizeAndTimeMovesTheProfile(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	install := func(content string) string {
		testenv.Must(t, os.Chtimes(w.write("ghidra/Ghidra/patch/fix.class", content), time.Time{}, time.Unix(1, 0)))
		return w.bind(stored, app).Terms().Profile.Digest
	}
	before := install("one")
	time.Sleep(20 * time.Millisecond) // a tick of the kernel's clock
	if install("two") == before {
		t.Error("the old installation's answers would be replayed")
	}
}

// ageFolders makes every folder of the installation old enough for its stamp to be trusted.
func (w *world) ageFolders(age time.Duration) {
	testenv.Must(w.t, filepath.WalkDir(w.path("ghidra"), func(path string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		return os.Chtimes(path, time.Time{}, time.Now().Add(-age))
	}))
}

func TestKeptListingMissesNoChange(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	var age time.Duration
	digest := func() string { return w.bind(stored, app).Terms().Profile.Digest }
	settled := func() string {
		age += time.Hour
		w.ageFolders(age)
		return digest()
	}
	testenv.Must(t, os.MkdirAll(w.path("ghidra/Ghidra/Features/Base/data/empty"), 0o700))
	for _, file := range []string{
		"Features/Base/lib/Base.jar", "Features/Base/lib/new.jar", "Features/Base/data/empty/types.gdt", "Features/Base/os/linux_x86_64/tool",
		"Features/New/lib/New.jar", "patch/fix.jar", "Debug/Debugger/lib/Debugger.jar",
	} {
		before := settled()
		if again := digest(); again != before {
			t.Errorf("before %s, the kept listing gives another digest", file)
		}
		if w.write("ghidra/Ghidra/"+file, "new"); digest() == before {
			t.Errorf("%s went unseen", file)
		}
	}

	// A second change within one tick of the clock leaves the folder's time as it was.
	lib := w.path("ghidra/Ghidra/Features/Base/lib")
	tick := time.Now().Add(time.Hour) // and so still recent on the slowest machine
	testenv.Must(t, os.Chtimes(lib, time.Time{}, tick))
	before := digest()
	w.write("ghidra/Ghidra/Features/Base/lib/odd.jar", "new")
	testenv.Must(t, os.Chtimes(lib, time.Time{}, tick))
	if digest() == before {
		t.Error("a file that came within the same tick went unseen")
	}
}

func TestListingOutlivesALockFile(t *testing.T) {
	w := fakeWorld(t)
	w.write("ghidra/Ghidra/Features/Base/data/types.gdt", "types")
	w.ageFolders(time.Hour)
	in := &installation{dir: w.path("ghidra")}
	kept := in.list("")
	if w.write("ghidra/Ghidra/Features/Base/data/types.gdt.ulock", ""); !kept.holds(in.dir) {
		t.Error("a lock file makes the next command read every folder")
	}
	if w.write("ghidra/Ghidra/Features/Base/data/more.gdt", ""); kept.holds(in.dir) {
		t.Error("a new file went unseen")
	}
}

func TestCopiesOfAnInstallationShareADigest(t *testing.T) {
	w := fakeWorld(t)
	app := w.image("app", "code")
	var digests []string
	for i, dir := range []string{"ghidra", "else where"} {
		w.vars["GHIDRA_INSTALL_DIR"] = w.installGhidra(dir, "12.1.4")
		var jar strings.Builder
		packer := zip.NewWriter(&jar)
		_, err := packer.CreateHeader(&zip.FileHeader{Name: "A.class", Modified: time.Date(2020+i, 1, 1, 0, 0, 0, 0, time.UTC)})
		testenv.Must(t, errors.Join(err, packer.Close()))
		w.write(dir+"/Ghidra/Features/Base/lib/Base.jar", jar.String())
		w.write(dir+"/support/launch.properties", "JAVA_HOME_OVERRIDE="+dir)
		w.write(dir+"/Ghidra/Extensions/Mine/Module.manifest", "")
		w.write(dir+"/Ghidra/Extensions/Mine/data/mine.slaspec", "source")
		for _, litter := range []string{"Extensions/Mine/data/mine.sla", "Processors/x86/data/.DS_Store", "Processors/x86/data/x86.sla.lock"}[:3*i] {
			w.write(dir+"/Ghidra/"+litter, "left by use")
		}
		if i > 0 {
			testenv.Must(t, os.Symlink("..", w.path(dir+"/Ghidra/Extensions/Mine/data/loop")))
		}
		digests = append(digests, w.bind(ephemeral, app).Terms().Profile.Digest)
	}
	if digests[0] != digests[1] {
		t.Error(digests)
	}
}

func TestWithoutGhidraOnlyAProfileOfThisAdapterIsPredicted(t *testing.T) {
	w := fakeWorld(t)
	w.write("ghidra/Ghidra/Extensions/Mine/Module.manifest", "")
	ledger := openFixture(t, "ledger-arm64-O1", target.Options{})
	current := w.bind(ephemeral, ledger).Terms().Profile
	older := profile.New(current.Provider, current.Parameters.With("function_references", canon.Quote("older")))
	for _, saved := range []profile.Profile{current, older} {
		terms, err := emptyWorld(t).provider(ephemeral).Predict(ledger, saved)
		if err != nil || terms.Profile.Digest != current.Digest {
			t.Errorf("predicted %s, %v", terms.Profile.Parameters, err)
		}
	}
}

func TestProfileVariations(t *testing.T) {
	for name, c := range map[string]struct {
		fixture string
		options target.Options
		change  func(*world)
		want    string // what differs from the profile of a thin arm64 Mach-O
	}{
		"ELF": {fixture: "ledger-x86_64", want: `architecture="x86_64" available_architectures=["x86_64"] target_format="elf"`},
		"PE": {fixture: "ledger-x86_64.exe",
			want: `architecture="x86_64" available_architectures=["x86_64"] executable_role="application" managed=false target_format="pe"`},
		"universal": {fixture: "ledger-universal", options: target.Options{Architecture: target.ARM64},
			want: `available_architectures=["arm64","x86_64"] target_format="mach-o-universal"`},
		"raw": {fixture: "ledger-arm.raw", options: target.Options{Format: target.Raw, Architecture: target.ARM64, EntryPoint: "0X08000"},
			want: `compiler_spec_id="default" entry_point="0x8000" entry_seed="external-entry-and-function-before-analysis-v1" ` +
				`language_id="AARCH64:LE:64:v8A" language_selection="caller-supplied-v1" ` +
				`load_image_evidence="independent-raw-mapping-context-v4" loader="BinaryLoader" target_format="raw-binary"`},
		"language": {change: func(w *world) { w.vars[languageVariable] = "AARCH64:LE:64:v8A" },
			want: `compiler_spec_id="language-default" language_id="AARCH64:LE:64:v8A" language_selection="configured-v1"`},
		"compiler": {change: func(w *world) { w.vars[languageVariable], w.vars[compilerVariable] = "L", "golang" },
			want: `compiler_spec_id="golang" language_id="L" language_selection="configured-v1"`},
		"disabled analyzers": {change: func(w *world) { w.vars[analyzersVariable] = "Stack, DWARF,,Stack" },
			want: `analysis_options={"disabled_analyzers":["DWARF","Stack"]} analyzer_preset="ghidra-default+disabled:DWARF,Stack"`},
		"extensions": {change: func(w *world) {
			w.vars["XDG_CONFIG_HOME"] = w.path("home/config")
			w.write("home/config/ghidra/ghidra_12.1.4_PUBLIC/Extensions/b/extension.properties", "name=Mine\nversion=12.1.4\ncreatedOn=1/2/2026")
			w.write("home/config/ghidra/ghidra_12.1.4_PUBLIC/Extensions/Gone/Module.manifest.uninstalled", "")
			w.write("ghidra/Ghidra/Extensions/Shared/Module.manifest", "")
		}, want: `extensions=[{"created_on":"1/2/2026","name":"Mine","version":"12.1.4"},{"created_on":"","name":"Shared","version":""}]`},
		"heap and deadline": {change: func(w *world) { w.vars[heapVariable], w.vars[deadlineVariable] = "1G", "5000" }},
	} {
		t.Run(name, func(t *testing.T) {
			w := fakeWorld(t)
			opened := openFixture(t, "ledger-arm64-O1", target.Options{})
			plain := w.bind(ephemeral, opened).Terms().Profile
			if c.change != nil {
				c.change(w)
			} else {
				opened = openFixture(t, c.fixture, c.options)
			}
			var got []string
			for _, change := range profile.DiffMembers("", plain.Parameters, w.bind(ephemeral, opened).Terms().Profile.Parameters) {
				if !strings.HasPrefix(change.Field, "engine_build") { // which follows the processor
					got = append(got, regexp.MustCompile(`"content":"\w+",`).ReplaceAllString(fmt.Sprintf("%s=%s", change.Field, change.New), ""))
				}
			}
			if strings.Join(got, " ") != c.want {
				t.Errorf("got  %s\nwant %s", strings.Join(got, " "), c.want)
			}
		})
	}
}

func TestBadSettingIsNamed(t *testing.T) {
	for variable, value := range map[string]string{
		compilerVariable: "gcc", languageVariable: "x86:LE:64:default", deadlineVariable: "0", heapVariable: "2 GB", "GHIDRA_MAXMEM": "-1",
	} {
		t.Run(variable, func(t *testing.T) {
			w := fakeWorld(t)
			w.vars[variable] = value
			wantFault(t, w.bindError(), fault.ConfigurationInvalid, variable) // the target is raw, so a language is refused
		})
	}
}
