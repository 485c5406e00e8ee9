package script

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/fixtures"
	"github.com/rea-conform/rea/internal/harness/engine"
	"github.com/rea-conform/rea/internal/registry"
	"github.com/rea-conform/rea/provider/replay"
)

// Sandbox is what all scripts of a run share: the rea under test, and the fixtures.
type Sandbox struct {
	engine  engine.Engine
	link    string // the engine under the name rea, for programs that cannot choose its name
	environ []string
	update  bool
	folder  string
	sockets atomic.Int64
}

// usualPlaces are the variables by which an engine is looked for when no setting names it.
var usualPlaces = []string{"HOME", "USERPROFILE", "LOCALAPPDATA", "PROGRAMFILES", "SYSTEMROOT"}

// NewSandbox fills an empty folder, which the caller removes. With update, golden files are rewritten.
// Of the user's variables, scripts get only the given ones and those that lead to a shipped provider's engine.
func NewSandbox(folder string, rea engine.Engine, variables []string, update bool) (*Sandbox, error) {
	bin, binaries := filepath.Join(folder, "bin"), filepath.Join(folder, "fixtures")
	w := &Sandbox{engine: rea, link: filepath.Join(bin, "rea"), update: update, folder: folder}
	if runtime.GOOS == "windows" {
		w.link += ".exe"
	}
	for _, name := range slices.Concat(usualPlaces, registry.Registry{}.Variables(), variables) {
		if value, set := os.LookupEnv(name); set {
			w.environ = append(w.environ, name+"="+value)
		}
	}
	w.environ = append(append(w.environ, engine.Isolation()...),
		"REA_STATE_DIR="+filepath.Join(folder, "state"),
		"REA_CACHE_DIR="+filepath.Join(folder, "cache"),
		"PATH="+bin+string(os.PathListSeparator)+os.Getenv("PATH"),
		"FIXTURES="+binaries,
		"LEDGER="+filepath.Join(binaries, "ledger-arm64-O1"),
	)
	return w, errors.Join(os.CopyFS(binaries, fixtures.FS), os.Mkdir(bin, 0o700), linkOrCopy(rea.Path, w.link))
}

func linkOrCopy(program, name string) error {
	if os.Symlink(program, name) == nil {
		return nil
	}
	content, err := os.ReadFile(program) // Windows reserves symbolic links for privileged users
	if err != nil {
		return err
	}
	return os.WriteFile(name, content, 0o700)
}

// Provider is a provider of the rea under test.
type Provider struct {
	ID     string
	traits ops.Traits // only which operations it serves
	known  []string   // the ids of all the providers of its rea
}

// Provider asks rea about a provider, and fails if no script could run on it.
func (w *Sandbox) Provider(ctx context.Context, id string) (Provider, error) {
	if _, err := w.ask(ctx, "doctor", "--provider", id); err != nil {
		return Provider{}, fmt.Errorf("the provider %s is not ready: %w", id, err)
	}
	output, err := w.ask(ctx, "capabilities")
	if err != nil {
		return Provider{}, fmt.Errorf("cannot learn what the provider %s serves: %w", id, err)
	}
	groups, _ := lookup(output, ".analysis_provider_candidates[provider.id="+id+"].capabilities[0].groups")
	if groups == nil {
		return Provider{}, fmt.Errorf("`rea capabilities` does not list the provider %s", id)
	}
	p := Provider{ID: id, traits: ops.Traits{Operations: map[string]ops.Capability{}}}
	for _, candidate := range output.Get("analysis_provider_candidates").Elements() {
		p.known = append(p.known, candidate.Get("provider").Get("id").Text())
	}
	for _, group := range groups.Elements() {
		for _, operation := range group.Get("operations").Elements() {
			if group.Get("available").String() == "true" {
				p.traits.Operations[operation.Text()] = ops.Capability{}
			}
		}
	}
	return p, nil
}

func (w *Sandbox) ask(ctx context.Context, args ...string) (canon.Value, error) {
	cmd := w.engine.Command(ctx, append(args, "--format", "json")...)
	cmd.Env = w.environ
	output, runErr := cmd.Output()
	value, err := canon.Parse(output)
	if runErr == nil && err == nil {
		return value, nil
	}
	for _, path := range []string{".scope_checks[ok=false].detail", ".message"} {
		if cause, _ := lookup(value, path); cause.IsString() {
			return nil, errors.New(cause.Text())
		}
	}
	if runErr != nil {
		return nil, fmt.Errorf("`rea %s` failed: %w", args[0], runErr)
	}
	return nil, fmt.Errorf("`rea %s` printed no JSON: %w", args[0], err)
}

// replayFeatures are what only the replay provider offers, each with the reason for a skip.
var replayFeatures = map[string]string{
	"traits":   "it changes the provider's traits or profile, which only replay allows",
	"faults":   "it injects a fault into the provider, which only replay allows",
	"call-log": "it reads the provider's call log, which only replay keeps",
}

func (s *state) needs(args []string) {
	for _, need := range args {
		if reason := s.lacks(need); reason != "" {
			s.skip(reason)
		}
	}
}

func (s *state) lacks(need string) (reason string) {
	p := s.script.Provider
	reason, feature := replayFeatures[need]
	_, operation := ops.Find(need)
	switch {
	case !feature && !operation:
		s.Fatalf("%s is neither an operation nor a feature of the replay provider", need)
	case feature && p.ID != replay.ID:
		return reason
	case operation && p.traits.Refusal(need) != "":
		return fmt.Sprintf("it needs %s, which %s does not serve", need, p.ID)
	}
	return ""
}

// condition decides [ID], for a provider that the rea has, [provider:ID] and [serves:OPERATION].
func (s *state) condition(name string) (bool, error) {
	p := s.script.Provider
	if operation, ok := strings.CutPrefix(name, "serves:"); ok {
		if _, known := ops.Find(operation); !known {
			return false, errors.New("there is no such operation")
		}
		return p.traits.Refusal(operation) == "", nil
	}
	id, named := strings.CutPrefix(name, "provider:")
	if !named && !slices.Contains(p.known, id) {
		return false, errors.New("there is no such condition")
	}
	return id == p.ID, nil
}
