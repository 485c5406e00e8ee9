package livetest

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

func importsACheckedCopy(t *testing.T, p *program) {
	equal(t, ask[[]string](t, p, ops.ListDocuments, nil), []string{p.target.Document()})
	source := ask[result.LoadImage](t, p, ops.InspectLoadImage, nil).Observations.SourceFiles[0]
	equal(t, []string{source.Name, source.OriginalSHA256}, []string{p.target.Document(), p.target.SHA256})

	bytes, err := os.ReadFile(p.target.Path)
	testenv.Must(t, err)
	path := filepath.Join(t.TempDir(), "app")
	testenv.Must(t, os.WriteFile(path, bytes, 0o600))
	changed := private(t, path, target.Options{}, nil)
	testenv.Must(t, os.WriteFile(path, append(bytes, 0), 0o600))
	if _, err := changed.call(t.Context(), ops.ListSegments, nil); !fault.Is(err, fault.ArtifactChanged) {
		t.Errorf("a file that changed before its import gave %v", err)
	}
}

// isWatched shows that the watch attaches. TestLiveLostWork, in the adapter's package, shows what it sees.
func isWatched(t *testing.T, p *program) {
	if a := p.answer(t, ops.ListSegments, nil); a.Damaged() {
		t.Error(a.Limitations)
	}
}

func startsJavaDirectly(t *testing.T, p *program) {
	p.answer(t, ops.ListSegments, nil)
	statuses, _ := filepath.Glob("/proc/[0-9]*/status")
	if len(statuses) == 0 {
		t.Skip("child processes are found through /proc")
	}
	var children []string
	for _, path := range statuses {
		status, _ := os.ReadFile(path) // other processes come and go
		if strings.Contains(string(status), "\nPPid:\t"+strconv.Itoa(os.Getpid())+"\n") {
			command, _ := os.ReadFile(filepath.Join(filepath.Dir(path), "cmdline"))
			children = append(children, string(command))
		}
	}
	bridge := find(t, children, func(command string) bool { return strings.Contains(command, "rea.bridge.Main") })
	executable, _, _ := strings.Cut(bridge, "\x00")
	equal(t, filepath.Base(executable), "java")
	contains(t, bridge, "-Dfile.encoding=UTF8") // from Ghidra's launch.properties
}
