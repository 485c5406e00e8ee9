// Package engine starts the rea under test: another build, or this very program.
package engine

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/internal/registry"
)

// name is what a program that holds the engine must be called to act as it.
const name = "rea"

// Engine is a program that acts as rea.
type Engine struct{ Path string }

// Find returns the rea at path, which may be a name on PATH. An empty path means
// this program, which must then start by calling RunIfAsked.
func Find(path string) (Engine, error) {
	var err error
	if path == "" {
		path, err = os.Executable()
	} else if path, err = exec.LookPath(path); err == nil {
		path = userfile.Absolute(path)
	}
	if err != nil {
		return Engine{}, fmt.Errorf("cannot find the rea to test: %w", err)
	}
	return Engine{path}, nil
}

// Command returns a run of rea under Environ.
func (e Engine) Command(ctx context.Context, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, e.Path, args...)
	cmd.Args[0] = name
	cmd.Env = Environ()
	return cmd
}

// Environ returns this process's environment, with Isolation in place of the user's rea settings.
func Environ() []string {
	kept := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(strings.ToUpper(entry), "REA_") })
	return append(kept, Isolation()...)
}

// Isolation returns the settings under which rea leaves nothing behind.
func Isolation() []string {
	// A program built with -race would linger for a second, and report a race only as it exits.
	return []string{"REA_EPHEMERAL=1", "GORACE=atexit_sleep_ms=0 halt_on_error=1"}
}

// RunIfAsked runs the given rea and exits, if this program was started as an Engine.
// Call it first in main or TestMain.
func RunIfAsked(rea func(registry.Registry) (status int), providers registry.Registry) {
	if strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe") == name {
		os.Exit(rea(providers))
	}
}
