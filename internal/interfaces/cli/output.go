package cli

import (
	"bufio"
	"errors"
	"io"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

var formats = []string{"text", "json", "jsonl", "yaml"}

// output writes results and errors in the format that was asked for.
type output struct {
	stdout, stderr io.Writer

	format     string
	json       bool
	keep       selection
	fullOutput bool

	command string
	printed bool
	hungUp  bool // the reader closed the pipe, as head does
}

func newOutput(stdout, stderr io.Writer) *output { return &output{stdout: stdout, stderr: stderr} }

func (o *output) addFormatFlags(root *cobra.Command) {
	var keep string
	flags := root.PersistentFlags()
	flags.StringVar(&o.format, "format", "", "Output: text, json, jsonl or yaml (default: text on a terminal, else json)")
	flags.BoolVar(&o.json, "json", false, "Short for --format json")
	flags.StringVar(&keep, "filter-output", "", "Keep only these comma-separated `keys`, such as evidence_id,normalized_result.callers[0,2]")
	flags.BoolVar(&o.fullOutput, "full-output", false, "Wrap the output as {ok, data, meta}")
	completeWith(root, "format", formats...)
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) (err error) {
		o.command = cmd.CalledAs()
		switch {
		case o.format != "" && !slices.Contains(formats, o.format):
			return usageError(cmd, "The flag --format takes %s, not %.40q.", strings.Join(formats, ", "), o.format)
		case o.json && o.format != "" && o.format != "json":
			return usageError(cmd, "The flags --json and --format %s disagree.", o.format)
		}
		if o.keep, err = parseSelection(keep); err != nil {
			return usageError(cmd, "The flag --filter-output takes keys such as a.b[0,2]: %v.", err)
		}
		return nil
	}
}

// recoverFormat finds the format flags that a mistake earlier on the command line kept from being read.
func (o *output) recoverFormat(args []string) {
	scan := &cobra.Command{FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}}
	scan.Flags().StringVar(&o.format, "format", o.format, "")
	scan.Flags().BoolVar(&o.json, "json", o.json, "")
	_ = scan.ParseFlags(args) // whatever was read before a mistake still counts
}

func (o *output) chosenFormat() string {
	switch {
	case slices.Contains(formats, o.format):
		return o.format
	case !o.json && display.IsTerminal(o.stdout):
		return "text"
	}
	return "json"
}

// forReading reports whether a result will be printed in its text form.
func (o *output) forReading() bool { return o.chosenFormat() == "text" && o.keep == nil }

// result prints a command's result: by its text form on a page, else as data.
func (o *output) result(data any, text func(*render.Page)) error {
	return o.largeResult(func() canon.Value { return canon.MustMarshal(data) }, text)
}

// largeResult is result for data that is canonical already, and is not worth joining for a page.
func (o *output) largeResult(data func() canon.Value, text func(*render.Page)) error {
	if o.forReading() {
		o.printed = true
		return o.writePage(o.stdout, text)
	}
	value, err := o.keep.apply(data())
	if err != nil {
		return err
	}
	o.printed = true
	return o.write(o.stdout, o.wrapped("data", value))
}

// fail prints an error. After a result it goes to standard error, so that standard output stays one document.
func (o *output) fail(err error) {
	envelope := fault.From(err)
	if o.chosenFormat() == "text" {
		shown := *envelope
		shown.Remediation.Action = withCommands(shown.Remediation.Action)
		_ = o.writePage(o.stderr, func(p *render.Page) { p.Error(&shown) }) // there is nowhere left to report to
		return
	}
	destination := o.stdout
	if o.printed {
		destination = o.stderr
	}
	_ = o.write(destination, o.wrapped("error", canon.MustMarshal(envelope).With("error", canon.Quote("Analysis failed"))))
}

// withCommands puts each operation's command in place of its name, which only an MCP client can use.
func withCommands(advice string) string {
	words := strings.Split(advice, " ")
	for i, word := range words {
		name := strings.TrimRight(word, ".,;")
		if op, known := ops.Find(name); known && strings.Contains(name, "_") { // any other may be a plain word
			words[i] = "`rea " + op.CommandNames()[0] + "`" + word[len(name):]
		}
	}
	return strings.Join(words, " ")
}

func (o *output) wrapped(member string, v canon.Value) canon.Value {
	if !o.fullOutput {
		return v
	}
	return canon.Join(canon.Object{"ok": canon.MustMarshal(member == "data"), member: v, "meta": canon.Object{"command": canon.Quote(o.command)}})
}

func (o *output) write(w io.Writer, v canon.Value) (err error) {
	switch o.chosenFormat() {
	case "text":
		return o.writePage(w, func(p *render.Page) { p.Value(v) })
	case "jsonl":
		_, err = w.Write(render.JSONLine(v))
	case "yaml":
		_, err = w.Write(render.YAML(v))
	default:
		_, err = w.Write(render.JSON(v))
	}
	return o.outputError(err)
}

// notice tells the user one line, apart from the result.
func (o *output) notice(line string) {
	_, _ = io.WriteString(o.stderr, "rea: "+display.Escape(line)+"\n")
}

func (o *output) writePage(w io.Writer, text func(*render.Page)) error {
	buffered := bufio.NewWriterSize(w, 64<<10)
	text(render.NewPage(buffered, display.TakesColour(w)))
	return o.outputError(buffered.Flush())
}

// outputError explains a failed write. A reader that has seen enough is no failure.
func (o *output) outputError(err error) error {
	switch {
	case errors.Is(err, syscall.EPIPE):
		o.hungUp = true
	case err != nil:
		return fault.File("write to", "the output", err)
	}
	return nil
}
