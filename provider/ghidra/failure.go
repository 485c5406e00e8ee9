package ghidra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/fault"
)

// explain turns a fault of the process into an error for the user. The activity is a phrase such as "analysing the file".
func (l *link) explain(err error, activity string) error {
	if _, explained := errors.AsType[*fault.Error](err); explained || errors.Is(err, context.Canceled) {
		return err
	}
	if errors.Is(err, errHungUp) {
		return l.explainHangUp(activity)
	}
	if failed, ok := errors.AsType[*failure](err); ok {
		switch failed.Code {
		case "unsupported_target":
			return fault.New(fault.UnsupportedTarget, "Ghidra cannot import this file: %s.", strings.TrimSuffix(failed.Message, ".")).
				Remedy("Check that the file is whole. For an unusual processor, set %s, or use --target-format raw-binary.", languageVariable)
		case "debug_file":
			return fault.New(fault.UnsupportedTarget, "Ghidra could not read the debug file.").Remedy("Check that it is whole and that no setting disables Ghidra's DWARF or PDB analyzer, or move it away from the binary.")
		case "unknown_language":
			return badSetting(languageVariable, failed.Message, "a language of this Ghidra, such as x86:LE:64:default")
		case "unknown_architecture":
			return fault.Invalid("open_binary", fault.InvalidValue.Issue("architecture",
				"This Ghidra has no language %q. Its .ldefs files, under Ghidra/Processors, list the ids.", failed.Message))
		case "image_too_large":
			return fault.Invalid("open_binary", fault.OutOfRange.Issue("entry_point", "%s.", failed.Message))
		case "unknown_compiler":
			return badSetting(compilerVariable, failed.Message, "a compiler of that language")
		case "unknown_analyzer":
			return badSetting(analyzersVariable, failed.Message, "an analyzer of this Ghidra, as its Analysis Options window spells it")
		}
	}
	return cmp.Or(shortage(err.Error(), activity), accident("Ghidra failed while "+activity+": "+err.Error(), l.logTail()))
}

// explainHangUp goes by the exit status and the log, since the bridge gave no reason.
func (l *link) explainHangUp(activity string) error {
	if l.frozen() {
		return accident("Ghidra froze while "+activity+", and was stopped", l.logTail())
	}
	status := l.exitStatus()
	message, log := "Ghidra stopped while "+activity+status, string(l.noise)+l.logTail()
	if lines := lastLines(log); len(lines) > 0 && !strings.Contains(status, "killed") {
		message += "; its log ends: " + lines[len(lines)-1]
	}
	return cmp.Or(shortage(log, activity), accident(message, log))
}

// shortage names the resource that ran out, or is nil if the text shows none.
func shortage(text, activity string) error {
	shows := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(text, sign) })
	}
	switch {
	case shows("java.lang.OutOfMemoryError", "Too small maximum heap", "GC triggered before VM initialization"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of memory while %s; %s sets the size of its heap.", activity, heapVariable).
			Remedy("Set %s to a larger size, such as 8G.", heapVariable)
	case shows("No space left on device", "Disk quota exceeded", "File too large", "not enough space on the disk"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of disk space while %s.", activity).
			Remedy("Free some space in the temporary folder, or set TMPDIR to another.")
	}
	return nil
}

// accident blames Ghidra and quotes its log. Having a cause keeps a recorder from taking it for an answer.
func accident(message, log string) error {
	return fault.New(fault.ExecutionFailure, "%w.", fmt.Errorf("%.500s", strings.TrimSuffix(message, "."))).
		Remedy("Try again. If it fails the same way, run `rea doctor`.").
		With(struct {
			Log []string `json:"log"`
		}{lastLines(log)})
}

// lastLines returns the end of a log, without stack frames.
func lastLines(log string) []string {
	lines := strings.FieldsFunc(strings.ToValidUTF8(log, "\uFFFD"), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t") })
	return lines[max(0, len(lines)-10):]
}

func (l *link) exitStatus() string {
	select {
	case <-l.exited: // nil, and never ready, for a worker that we joined
		return " (" + l.process.ProcessState.String() + ")"
	case <-time.After(time.Second):
		return ""
	}
}

func (l *link) logTail() string {
	info, err := l.log.Stat()
	if err != nil {
		return ""
	}
	text, _ := io.ReadAll(io.NewSectionReader(l.log, max(0, info.Size()-tailBytes), tailBytes))
	return string(text)
}

// tail keeps the end of a log.
type tail []byte

const tailBytes = 16 << 10

func (t *tail) add(text []byte) {
	*t = append(*t, text...)
	*t = (*t)[max(0, len(*t)-tailBytes):]
}
