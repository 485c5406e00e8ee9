package ghidra

import (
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
	message, log := "Ghidra failed while "+activity+": "+err.Error(), ""
	if errors.Is(err, errHungUp) {
		message = "Ghidra stopped while " + activity + l.exitStatus()
		log = string(l.noise)
	}
	log += l.logTail()
	evidence := err.Error()
	if failed, ok := errors.AsType[*failure](err); ok {
		switch failed.Code {
		case "unsupported_target":
			return fault.New(fault.UnsupportedTarget, "Ghidra cannot import this file: %s.", strings.TrimSuffix(failed.Message, ".")).
				Remedy("Check that the file is whole. For an unusual processor, set %s, or use --target-format raw-binary.", languageVariable)
		case "unknown_language":
			return badSetting(languageVariable, failed.Message, "a language of this Ghidra, such as x86:LE:64:default")
		case "unknown_compiler":
			return badSetting(compilerVariable, failed.Message, "a compiler of that language")
		case "unknown_analyzer":
			return badSetting(analyzersVariable, failed.Message, "an analyzer of this Ghidra, as its Analysis Options window spells it")
		}
	} else {
		evidence = log
	}
	return diagnose(message, evidence, log, activity)
}

// diagnose names the resource that ran out if the evidence shows one, and otherwise blames Ghidra and quotes its log.
func diagnose(message, evidence, log, activity string) error {
	shows := func(signs ...string) bool {
		return slices.ContainsFunc(signs, func(sign string) bool { return strings.Contains(evidence, sign) })
	}
	switch {
	case shows("java.lang.OutOfMemoryError", "Too small maximum heap", "GC triggered before VM initialization"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of memory while %s; %s sets the size of its heap.", activity, heapVariable).
			Remedy("Set %s to a larger size, such as 8G.", heapVariable)
	case shows("No space left on device", "Disk quota exceeded", "File too large", "not enough space on the disk"):
		return fault.New(fault.ResourceConstraint, "Ghidra ran out of disk space while %s.", activity).
			Remedy("Free some space in the temporary folder, or set TMPDIR to another.")
	}
	lines := strings.FieldsFunc(strings.ToValidUTF8(log, "\uFFFD"), func(r rune) bool { return r == '\n' || r == '\r' })
	lines = slices.DeleteFunc(lines, func(line string) bool { return strings.HasPrefix(line, "\t") }) // stack frames
	lines = lines[max(0, len(lines)-10):]
	if strings.HasPrefix(message, "Ghidra stopped") && !strings.Contains(message, "killed") && len(lines) > 0 {
		message += "; its log ends: " + lines[len(lines)-1]
	}
	// Having a cause marks it as an accident, which a recorder must not keep as an answer.
	return fault.New(fault.ExecutionFailure, "%w.", fmt.Errorf("%.500s", strings.TrimSuffix(message, "."))).
		Remedy("Try again. If it fails the same way, run `rea doctor`.").
		With(struct {
			Log []string `json:"log"`
		}{lines})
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
