package transcript

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
)

// CommandLine is the arguments of an analysis command, sorted by their use.
type CommandLine struct {
	Name        string
	Path        string
	Positionals []string
	Flags       []Flag
}

// Flag is an option with its value, which is "true" for a switch.
type Flag struct{ Name, Value string }

// OperationOf returns the operation of a command. `search` counts as search_strings.
func OperationOf(command string) (ops.Operation, bool) {
	if command == "search" {
		return ops.Find(ops.SearchStrings)
	}
	return ops.FindCommand(command)
}

// ParseCommandLine takes apart arguments that start with the name of an analysis command.
func ParseCommandLine(arguments []string) (line CommandLine, op ops.Operation, ok bool) {
	if len(arguments) == 0 {
		return line, op, false
	}
	if op, ok = OperationOf(arguments[0]); !ok {
		return line, op, false
	}
	switches := []string{"json", "full-output", "ephemeral", "help", "all", "dot"}
	for _, param := range op.Params {
		if param.Kind == ops.Bool {
			switches = append(switches, param.Flag())
		}
	}
	var words []string
	for rest := arguments[1:]; len(rest) > 0; rest = rest[1:] {
		name, value, joined := strings.Cut(strings.TrimPrefix(rest[0], "--"), "=")
		switch {
		case rest[0] == "--":
			words, rest = append(words, rest[1:]...), rest[len(rest)-1:]
			continue
		case !strings.HasPrefix(rest[0], "-"):
			words = append(words, rest[0])
			continue
		case !strings.HasPrefix(rest[0], "--"):
			return line, op, false
		case joined:
		case slices.Contains(switches, name):
			value = "true"
		case len(rest) > 1:
			value, rest = rest[1], rest[1:]
		}
		line.Flags = append(line.Flags, Flag{name, value})
	}
	if len(words) == 0 {
		return line, op, false
	}
	line.Name, line.Path, line.Positionals = arguments[0], words[0], words[1:]
	return line, op, true
}

// Arguments returns the command line again, with each flag joined to its value.
func (line CommandLine) Arguments() []string {
	arguments, words := []string{line.Name}, append([]string{line.Path}, line.Positionals...)
	var flags []string
	for _, flag := range line.Flags {
		flags = append(flags, "--"+flag.Name+"="+flag.Value)
	}
	if slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "-") }) {
		return slices.Concat(arguments, flags, []string{"--"}, words)
	}
	return slices.Concat(arguments, words, flags)
}

// AboutTheRun reports whether a flag concerns the target, the provider, files or output, and not the question.
func (f Flag) AboutTheRun() bool {
	return slices.Contains([]string{
		"provider", "target-format", "architecture", "entry-point", "snapshot", "bundle", "transcript", "record", "ephemeral",
		"format", "json", "full-output", "filter-output",
	}, f.Name)
}

// requestOf returns the question that a command line plainly asks, or nothing.
// An error names no parameters, so only this can tie one to its question.
func requestOf(arguments []string) (operation string, parameters canon.Value) {
	line, op, ok := ParseCommandLine(arguments)
	if !ok {
		return "", nil
	}
	given := canon.Object{}
	words := line.Positionals
	for _, param := range op.Params {
		switch {
		case !param.Positional() || len(words) == 0:
		case param.Kind == ops.TextList:
			given[param.Name], words = canon.MustMarshal(words), nil
		default:
			given[param.Name], words = canon.Quote(words[0]), words[1:]
		}
	}
	for _, flag := range line.Flags {
		param, known := op.Param(strings.ReplaceAll(flag.Name, "-", "_"))
		number, notNumber := strconv.Atoi(flag.Value)
		switch {
		case flag.AboutTheRun():
		case !known || given[param.Name] != nil:
			return "", nil
		case param.Kind == ops.Int && notNumber == nil:
			given[param.Name] = canon.MustMarshal(number)
		case param.Kind == ops.Bool && (flag.Value == "true" || flag.Value == "false"):
			given[param.Name] = canon.Value(flag.Value)
		default:
			given[param.Name] = canon.Quote(flag.Value)
		}
	}
	if len(words) > 0 {
		return "", nil
	}
	return op.Name, canon.Join(given)
}
