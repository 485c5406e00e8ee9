// Package generate writes and builds C and C++ programs whose facts are known by construction.
package generate

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/truth"
)

func start(seed int) (*rand.Rand, variant) {
	r := rand.New(rand.NewPCG(uint64(seed), 0))
	return r, newVariant(r, seed)
}

// Name says how the program of a seed is built, as in "9-gcc-elf-x86_64-O2-cxx-stripped".
func Name(seed int) string {
	_, v := start(seed)
	return v.name()
}

// Build leaves four files in a folder: the binary under the seed's Name, and beside it the
// source, the unstripped twin and the facts. It builds nothing if they are there from the same
// source and commands. If a tool is missing, the error is exec.ErrNotFound.
func Build(ctx context.Context, seed int, folder string) (binary string, facts truth.Facts, err error) {
	p := newProgram(start(seed))
	source, r := p.source(), p.recipe()
	binary = filepath.Join(folder, p.name())
	var commands []string
	for _, command := range r.commands {
		commands = append(commands, strings.Join(command, " "))
	}
	oldSource, _ := os.ReadFile(filepath.Join(folder, p.sourceName()))
	oldFacts, _ := os.ReadFile(binary + ".json")
	if string(oldSource) != source || canon.Value(oldFacts).Decode(&facts) != nil || !slices.Equal(facts.Commands, commands) {
		if err := r.build(ctx, p.variant, source, folder); err != nil {
			return "", facts, err
		}
	}
	twin, err := readImage(p.format, binary+".twin")
	if err != nil {
		return "", facts, err
	}
	if facts, err = p.facts(twin); err != nil {
		return "", facts, fmt.Errorf("%s: %w", p.name(), err)
	}
	facts.Commands = commands
	return binary, facts, os.WriteFile(binary+".json", append(canon.MustMarshal(facts), '\n'), 0o600)
}

func (r recipe) build(ctx context.Context, v variant, source, folder string) error {
	for _, command := range r.commands {
		r.tools = append(r.tools, command[0])
	}
	for _, tool := range r.tools {
		if _, err := exec.LookPath(tool); err != nil {
			return err
		}
	}
	work, err := os.MkdirTemp(folder, "building-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	err = os.WriteFile(filepath.Join(work, v.sourceName()), []byte(source), 0o600)
	for name, content := range r.files {
		err = errors.Join(err, os.WriteFile(filepath.Join(work, name), []byte(content), 0o600))
	}
	if err != nil {
		return err
	}
	for _, command := range r.commands {
		cmd := exec.CommandContext(ctx, command[0], command[1:]...)
		cmd.Dir = work
		if output, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("%s: %w\n%s", strings.Join(command, " "), err, output)
		}
	}
	binary := v.twin()
	if v.stripped {
		binary = "stripped"
	}
	// The source comes last, since it marks the others as current.
	for _, file := range [][2]string{{binary, v.name()}, {v.twin(), v.name() + ".twin"}, {v.sourceName(), v.sourceName()}} {
		content, err := os.ReadFile(filepath.Join(work, file[0]))
		if err == nil {
			err = os.WriteFile(filepath.Join(folder, file[1]), content, 0o600)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
