// Package stock runs Ghidra's own analyzeHeadless, which is the yardstick for rea's answers and speed.
package stock

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
)

//go:embed Decompile.java
var script []byte

// Headless is an installation's launcher. It keeps its script, settings and caches in Dir,
// so that a second run is as fast as a regular user's.
type Headless struct{ Ghidra, Java, Dir string }

// Report is what the script saw in one program.
type Report struct {
	Code  map[string]string `json:"code"` // by entry address
	Names []string          `json:"names"`
}

// Run imports and analyses each file in a throwaway project, and decompiles its first function or all of them.
func (h Headless) Run(ctx context.Context, all bool, files ...string) ([]Report, error) {
	scripts := filepath.Join(h.Dir, "scripts")
	if _, err := os.Stat(scripts); err != nil { // written once, since Ghidra compiles a script again if it is newer
		if err := os.MkdirAll(scripts, 0o700); err != nil {
			return nil, err
		}
		if err := os.WriteFile(filepath.Join(scripts, "Decompile.java"), script, 0o600); err != nil {
			return nil, err
		}
	}
	out, err := os.MkdirTemp(h.Dir, "run")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(out)
	launcher, scope := filepath.Join(h.Ghidra, "support", "analyzeHeadless"), "one"
	if runtime.GOOS == "windows" {
		launcher += ".bat"
	}
	if all {
		scope = "all"
	}
	command := exec.CommandContext(ctx, launcher, append([]string{
		out, "project", "-readOnly", "-deleteProject", "-scriptPath", scripts, "-postScript", "Decompile.java", out, scope, "-import",
	}, files...)...)
	command.Env = append(os.Environ(), "JAVA_HOME="+h.Java, "XDG_CONFIG_HOME="+h.Dir, "XDG_CACHE_HOME="+h.Dir,
		"PATH="+filepath.Join(h.Java, "bin")+string(os.PathListSeparator)+os.Getenv("PATH"))
	log, err := command.CombinedOutput()
	reports := make([]Report, len(files))
	for i := 0; i < len(files) && err == nil; i++ {
		report := filepath.Join(out, filepath.Base(files[i])+".json")
		if written, _ := filepath.Glob(filepath.Join(out, "*.json")); len(files) == 1 && len(written) == 1 {
			report = written[0] // an exported program keeps a name of its own
		}
		var text []byte
		if text, err = os.ReadFile(report); err == nil {
			err = json.Unmarshal(text, &reports[i])
		}
	}
	if err != nil {
		return nil, fmt.Errorf("analyzeHeadless: %w\n%s", err, log[max(0, len(log)-4000):])
	}
	return reports, nil
}
