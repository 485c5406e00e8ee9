package target_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func TestOnlyTheDebugFileOfTheSameBuildIsTaken(t *testing.T) {
	const elf = "clang -target x86_64-linux-gnu -g -nostdlib -static -fuse-ld=lld -Wl,-e,start app.c -o app "
	split := []string{"llvm-objcopy --only-keep-debug app app.debug", "llvm-objcopy --strip-all --add-gnu-debuglink=app.debug app"}
	for name, c := range map[string]struct {
		commands      []string
		binary, debug string
	}{
		"build id": {append([]string{elf + "-Wl,--build-id=sha1"}, split...), "app", "app.debug"},
		"checksum": {append([]string{elf + "-Wl,--build-id=none"}, split...), "app", "app.debug"},
		"pdb":      {[]string{"clang -target x86_64-pc-windows-msvc -g -gcodeview -nostdlib -fuse-ld=lld -Wl,/entry:start,/debug,/subsystem:console app.c -o app.exe"}, "app.exe", "app.pdb"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			build := func(source string) (binary, debug string) {
				folder := t.TempDir()
				testenv.Must(t, os.WriteFile(filepath.Join(folder, "app.c"), []byte(source), 0o600))
				for _, line := range c.commands {
					words := strings.Fields(line)
					command := exec.Command(words[0], words[1:]...)
					command.Dir = folder
					if said, err := command.CombinedOutput(); err != nil {
						t.Skipf("this test builds its targets with clang, lld and llvm-objcopy: %v\n%s", err, said)
					}
				}
				return filepath.Join(folder, c.binary), filepath.Join(folder, c.debug)
			}
			binary, own := build("int start(void) { return 1; }")
			_, other := build("int start(void) { return 2; }")
			found, err := target.Open(binary, target.Options{})
			if err != nil || found.Debug == nil || found.DebugFileName != c.debug {
				t.Fatalf("the file beside it was not found: %+v, %v", found, err)
			}
			if _, err := target.Open(binary, target.Options{DebugFile: other}); err == nil || !strings.Contains(err.Error(), "is not for this build") {
				t.Errorf("another build's file gave %v", err)
			}
			moved := filepath.Join(t.TempDir(), "moved")
			testenv.Must(t, os.Rename(own, moved))
			testenv.Must(t, os.Rename(other, own))
			if opened, err := target.Open(binary, target.Options{}); err != nil || opened.Debug != nil {
				t.Errorf("another build's file was taken from beside it: %v", err)
			}
			if given, err := target.Open(binary, target.Options{DebugFile: moved}); err != nil || given.Debug.SHA256 != found.Debug.SHA256 {
				t.Errorf("the file that was given was not taken: %v", err)
			}
		})
	}
}
