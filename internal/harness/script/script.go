// Package script holds the commands with which a conformance script drives rea.
// docs/conformance.md describes them.
package script

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rea-conform/rea/internal/harness/mcpclient"
	"github.com/rea-conform/rea/provider/replay"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// command is one verb of the script language.
type command struct {
	usage    string // a leading "[!] " lets the command be negated
	min, max int    // arguments
	run      func(s *state, args []string)
}

const many = 1 << 10

var commands = map[string]command{
	"needs": {"needs OPERATION|traits|faults|call-log...", 1, many, (*state).needs},

	"rea":           {"[!] rea ARG...", 0, many, (*state).rea},
	"interrupt":     {"interrupt OPERATION ARG...", 2, many, (*state).interrupt},
	"umask":         {"umask MASK", 1, 1, (*state).umask},
	"max-file-size": {"max-file-size BYTES", 1, 1, (*state).maxFileSize},

	"serve":       {"serve [FLAG...]", 0, many, (*state).serve},
	"call":        {"[!] call TOOL [NAME=VALUE...]", 1, many, (*state).call},
	"send":        {"send LABEL TOOL [NAME=VALUE...]", 2, many, (*state).send},
	"await":       {"[!] await LABEL", 1, 1, (*state).await},
	"pending":     {"pending LABEL", 1, 1, (*state).pending},
	"cancel":      {"cancel LABEL", 1, 1, (*state).cancel},
	"progress":    {"[!] progress [LABEL]", 0, 1, (*state).progress},
	"pages":       {"pages SIZE TOOL [NAME=VALUE...]", 2, many, (*state).pages},
	"parts":       {"[!] parts TOOL [NAME=VALUE...]", 1, many, (*state).parts},
	"rpc":         {"[!] rpc METHOD [NAME=VALUE...]", 1, many, (*state).rpc},
	"hangup":      {"hangup", 0, 0, (*state).hangup},
	"kill-during": {"kill-during FOLDER TOOL [NAME=VALUE...]", 2, many, (*state).killDuring},

	"truth": {"truth SAMPLE", 1, 1, (*state).truth},

	"json":     {"[!] json [FILE] PATH is|has|matches|length|under|exists [VALUE]", 2, 4, (*state).json},
	"replayed": {"[!] replayed", 0, 0, (*state).replayed},
	"golden":   {"golden NAME", 1, 1, (*state).golden},
	"let":      {"let NAME [FILE] PATH", 2, 3, (*state).let},
	"edit":     {"edit FILE PATH VALUE [PATH VALUE...]", 3, many, (*state).edit},
	"unset":    {"unset FILE PATH...", 2, many, (*state).unset},
	"expand":   {"expand TEMPLATE FILE", 2, 2, (*state).expand},
	"jcs":      {"jcs FILE", 1, 1, (*state).jcs},
	"sha256":   {"sha256 NAME FILE", 2, 2, (*state).sha256},

	"mode":    {"mode FILE OCTAL", 2, 2, (*state).mode},
	"holds":   {"holds FOLDER [NAME...]", 1, many, (*state).holds},
	"watch":   {"watch FILE", 1, 1, (*state).watch},
	"unwatch": {"unwatch", 0, 0, (*state).unwatch},
	"resave":  {"resave FILE indent|crlf|bom|utf16...", 2, many, (*state).resave},
	"pad":     {"pad SNAPSHOT ENTRIES", 2, 2, (*state).pad},

	"derive":    {"derive FIXTURE [PATH VALUE...]", 1, many, (*state).derive},
	"invent":    {"invent OPERATION PARAMETERS RESULT [TIMES]", 3, 4, (*state).invent},
	"fault":     {"fault none|OPERATION ACTION", 1, 2, (*state).fault},
	"held":      {"held OPERATION", 1, 1, (*state).held},
	"release":   {"release [ACTION]", 0, 1, (*state).release},
	"abandoned": {"abandoned", 0, 0, (*state).abandoned},
	"saw":       {"saw nothing|anything|EVENT...", 1, many, (*state).saw},
}

// Usages returns the usage line of every command.
func Usages() []string {
	var usages []string
	for _, name := range slices.Sorted(maps.Keys(commands)) {
		usages = append(usages, commands[name].usage)
	}
	return usages
}

// state is what the commands of one script share.
type state struct {
	*testscript.TestScript
	ctx     context.Context
	sandbox *Sandbox
	script  Script
	skip    func(...any)

	negated   bool     // the current command follows a "!"
	variables []string // names of all that the script may set in the environment
	limits    limits
	client    *mcpclient.Client // of the running `rea mcp`, if any
	serverCmd *exec.Cmd
	watcher   *watcher
	gate      *gate
	derived   *transcript.Section
	logSeen   int // bytes of the call log that saw has accounted for
}

// Script is one script, and the provider to run it on.
type Script struct {
	Path     string
	Golden   string // the folder of golden files
	Provider Provider
}

var setsVariable = regexp.MustCompile(`\b([A-Z][A-Z0-9_]*)=`)

// Params returns what testscript needs to run a script. Its processes end with ctx.
func (w *Sandbox) Params(ctx context.Context, script Script) testscript.Params {
	s := &state{ctx: ctx, sandbox: w, script: script}
	params := testscript.Params{
		Files:              []string{script.Path},
		Setup:              s.setup,
		Condition:          s.condition,
		Cmds:               map[string]func(*testscript.TestScript, bool, []string){},
		RequireUniqueNames: true,
	}
	params.Deadline, _ = ctx.Deadline()
	for name, c := range commands {
		params.Cmds[name] = func(ts *testscript.TestScript, negated bool, args []string) {
			s.TestScript, s.negated = ts, negated
			if len(args) < c.min || len(args) > c.max || negated && !strings.HasPrefix(c.usage, "[!]") {
				ts.Fatalf("usage: %s", c.usage)
			}
			c.run(s, args)
		}
	}
	return params
}

func (s *state) setup(env *testscript.Env) error {
	s.skip = env.T().Skip
	env.Vars = append(env.Vars, s.sandbox.environ...)
	env.Setenv("PROVIDER", s.script.Provider.ID)
	env.Setenv("REA_ANALYSIS_PROVIDER", s.script.Provider.ID)
	env.Setenv(replay.LogVariable, filepath.Join(env.WorkDir, "provider.log"))
	env.Defer(func() {
		if s.client != nil {
			s.client.Stop(grace)
		}
	})
	// testscript does not list its environment, so gather the names to ask it for.
	text, err := os.ReadFile(s.script.Path)
	for _, match := range setsVariable.FindAllStringSubmatch(strings.Join(env.Vars, " ")+" "+string(text), -1) {
		s.variables = append(s.variables, match[1])
	}
	return err
}

// export sets a variable for the script and for every rea that starts from now on.
func (s *state) export(name, value string) {
	s.Setenv(name, value)
	s.variables = append(s.variables, name)
}

func (s *state) environ() []string {
	var environ []string
	for _, name := range s.variables {
		if value := s.Getenv(name); value != "" {
			environ = append(environ, name+"="+value)
		}
	}
	return environ
}

func (s *state) print(text []byte) {
	_, _ = s.Stdout().Write(text)
}

func (s *state) write(file string, content []byte) {
	s.Check(os.WriteFile(s.MkAbs(file), content, 0o600))
}
