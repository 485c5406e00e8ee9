package capture

import (
	"maps"
	"strconv"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// replaySessionTool replays a call whose reply depends on the session's Evidence or on files.
func (c *conversation) replaySessionTool(step *transcript.Step) outcome {
	arguments, failure := step.Arguments, step.Reply.Err
	var named *file
	for _, name := range []string{"path", "snapshot_path"} {
		if recorded := arguments.Get(name); recorded.Text() != "" {
			named = c.file(recorded.Text())
			arguments = arguments.With(name, canon.Quote(named.path))
		}
	}
	switch {
	case step.Tool == transcript.CloseTool && failure == nil && step.Handle != "" && step.Header == nil && c.open != (target.Identity{}):
		c.noteClose(step)
		return skipped(lacksProfile)
	case step.Tool == importTool && named != nil && named.records == nil:
		return skipped(lacksRecords)
	case failure != nil && named != nil && !named.written && (failure.Code != fault.IntegrityMismatch || c.adrift):
		return skipped("it failed on a file, or after an edit, that the recording lacks")
	case step.Tool == sessionTool && step.Header == nil && step.Reply.Value.Get("result", "open").String() == "true":
		return skipped("the recording holds no answer about the open target, so its profile is unknown")
	case step.Tool == ops.CompareFunctions && failure == nil && (!c.holds(arguments.Get("left")) || !c.holds(arguments.Get("right"))):
		return skipped("it depends on records that the recording lacks")
	}
	_, o := c.send(step, arguments)
	if step.Reply.Value == nil {
		return o
	}
	held := c.ledger
	switch step.Tool {
	case ops.CompareFunctions:
		c.note(step)
	case importTool:
		if named != nil {
			maps.Copy(held, named.records)
		}
	case transcript.CloseTool:
		held = maps.Clone(held)
		maps.DeleteFunc(held, func(_, about string) bool { return about != c.open.SHA256 })
		c.noteClose(step)
	}
	stated := statedRecords(step.Reply.Value.Get("result"))
	complete := stated <= len(held)
	if named != nil && step.Tool != importTool {
		named.written, named.records = true, nil
		if complete {
			named.records = maps.Clone(held)
		}
	}
	if !complete && step.Tool != sessionTool && o.verdict != report.Broken {
		return skipped("it depends on records that the recording lacks: the session held %d, of which %d are recorded", stated, len(held))
	}
	return o
}

// noteClose forgets a target, and the Evidence if that leaves the rea under test with none.
func (c *conversation) noteClose(step *transcript.Step) {
	delete(c.targets, step.Handle)
	for _, other := range c.targets {
		if other.handle != "" {
			return
		}
	}
	if step.Handle == "" || c.handle != "" {
		c.ledger = records{}
	}
}

// holds reports whether an argument is a whole record, or the id of one in the ledger.
func (c *conversation) holds(argument canon.Value) bool {
	_, held := c.ledger[argument.Text()]
	return held || !argument.IsString()
}

// statedRecords returns how many records a result says that the session held.
func statedRecords(result canon.Value) int {
	for _, name := range []string{"total_retained_records", "total", "evidence_records", "records"} {
		if count, err := strconv.Atoi(result.Get(name).String()); err == nil {
			return count
		}
	}
	return len(result.Get("records").Elements())
}
