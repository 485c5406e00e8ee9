package capture

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

const (
	sessionTool = "binary_session"
	exportTool  = "export_evidence_bundle"
	importTool  = "import_evidence_bundle"
	bundleTool  = "get_evidence_bundle"
)

// The reasons for a skip that more than one kind of step has.
const (
	lacksAnnotations = "it was recorded under annotations, which the recording does not hold"
	lacksEdit        = "it came after an edit that the recording lacks"
	lacksProfile     = "the recording holds no answer about this target, so its profile is unknown"
	lacksRecords     = "it depends on a file of records that the recording lacks"
)

// conversation replays the steps of one MCP session. It follows what the
// recording itself accounts for, never what rea replies, to decide what to skip.
type conversation struct {
	start  func() *server
	server *server // nil until a request is sent

	// targets are by their recorded handle. A server that gave none held one at a time, which is under "".
	targets  map[string]*standIn
	*standIn // of the step in hand
	ledger   records
	files    map[string]*file // by recorded path
}

// standIn is what the replay has made of a recorded target.
type standIn struct {
	open   target.Identity
	handle string // from the rea under test; empty if that has not opened the target, or gives no handles
	adrift bool   // an edit could not be repeated
}

// records maps evidence ids to their target's digest.
type records map[string]string

// file is the stand-in for a path that a request names.
type file struct {
	path    string
	written bool
	records records // nil unless it holds all that the recorded file did
}

// converse replays a conversation, on a new server wherever a target comes back under another profile.
func (r *replayer) converse(ctx context.Context, steps []*transcript.Step) (cases []report.Case, err error) {
	for len(steps) > 0 {
		headers, count := oneProfileEach(steps)
		fed, err := r.feed(headers)
		if err != nil {
			return nil, err
		}
		folder, err := os.MkdirTemp(r.folder, "")
		if err != nil {
			return nil, fault.File("make a folder in", r.folder, err)
		}
		c := &conversation{start: func() *server { return startServer(ctx, r.rea, folder, fed) }, targets: map[string]*standIn{}, ledger: records{}, files: map[string]*file{}}
		for _, step := range steps[:count] {
			// A step without an origin only prepares for others.
			if o := c.replay(step); step.Origin.Path != "" || o.verdict.Fails() {
				cases = append(cases, o.of(step))
			}
		}
		steps = steps[count:]
		if c.server != nil {
			c.server.stop()
		}
	}
	return cases, nil
}

func oneProfileEach(steps []*transcript.Step) (headers []*transcript.Header, count int) {
	profiles := map[target.Identity]string{}
	for i, step := range steps {
		switch digest, seen := profiles[step.Target]; {
		case step.Header == nil:
		case !seen:
			profiles[step.Target], headers = step.Header.Profile.Digest, append(headers, step.Header)
		case digest != step.Header.Profile.Digest:
			return headers, i
		}
	}
	return headers, len(steps)
}

func (c *conversation) replay(step *transcript.Step) outcome {
	if annotated(step) { // so the target is as one that the replay cannot open
		unplayable := *step
		unplayable.Header = nil
		o := c.replay(&unplayable)
		if o.verdict == report.Skipped {
			o.reason = lacksAnnotations
		}
		return o
	}
	if c.targets[step.Handle] == nil {
		c.targets[step.Handle] = new(standIn)
	}
	c.standIn = c.targets[step.Handle]
	op, analyses := ops.Find(step.Tool)
	switch want := step.Reply; {
	case step.Method != transcript.CallMethod:
		return skipped("it describes the server, and is not compared")
	case !want.Answered() && want.Err == nil && want.Refusal == nil:
		c.adrift = c.adrift || op.Mutates
		return skipped("the recording lacks its reply")
	case want.Err != nil && !recurs(want.Err):
		c.adrift = c.adrift || op.Mutates
		return skipped("the recorded error, %.40s, was one of the moment", want.Err.Code)
	case want.Value.Get("part") != nil:
		c.adrift = c.adrift || op.Mutates
		return skipped("its reply came in parts")
	case step.Tool == ops.CompareBinaries:
		return skipped("it needs the binaries, which the recording lacks")
	case step.Tool == transcript.OpenTool:
		return c.replayOpen(step)
	case !analyses && !slices.Contains([]string{transcript.CloseTool, sessionTool, exportTool, importTool, bundleTool, ops.CompareFunctions}, step.Tool):
		return skipped("rea has no such tool")
	}
	if step.Header != nil && step.Target != c.open { // the recording lacks the request that opened it
		if o := c.replayOpen(opening(step)); o.verdict != report.Same {
			return o
		}
	}
	if analyses {
		return c.replayQuestion(step, op)
	}
	return c.replaySessionTool(step)
}

// recurs reports whether the same requests would lead to the error again.
func recurs(e *fault.Error) bool {
	return evidence.Repeatable(e) || slices.Contains([]fault.Code{fault.CapabilityUnavailable, fault.TargetUnavailable, fault.IntegrityMismatch}, e.Code)
}

// send makes a call, and judges the reply.
func (c *conversation) send(step *transcript.Step, arguments canon.Value) (transcript.Reply, outcome) {
	if c.server == nil {
		c.server = c.start()
	}
	// The default may differ from the recorded one, since the replay cannot open every target.
	_, analyses := ops.Find(step.Tool)
	if given := arguments.Get(transcript.TargetArgument); step.Handle != "" && c.handle != "" && (given == nil || given.IsString()) &&
		(analyses || step.Tool == transcript.CloseTool || step.Tool == sessionTool) {
		if arguments == nil {
			arguments = canon.Value("{}")
		}
		arguments = arguments.With(transcript.TargetArgument, canon.Quote(c.handle))
	}
	params := canon.Object{"name": canon.Quote(step.Tool)}
	if arguments != nil {
		params["arguments"] = arguments
	}
	response, err := c.server.call(params)
	if err != nil {
		return transcript.Reply{}, broken(err, c.server.log)
	}
	got, err := transcript.ParseResponse(response)
	if err != nil {
		return got, unverified(err)
	}
	if flagged := response.Get("result", "isError").String() == "true"; flagged != (got.Err != nil) {
		return got, outcome{verdict: report.Failed, reason: fmt.Sprintf("isError is %t on %s", flagged, describe(got))}
	}
	return got, judge(step, got)
}

func opening(step *transcript.Step) *transcript.Step {
	return &transcript.Step{
		Tool: transcript.OpenTool, Target: step.Target, Entry: transcript.Entry{Header: step.Header},
		Reply: transcript.Reply{Value: canon.Join(canon.Object{"result": canon.MustMarshal(step.Target)})},
	}
}

func closing() *transcript.Step {
	return &transcript.Step{Method: transcript.CallMethod, Tool: transcript.CloseTool, Reply: transcript.Reply{Value: canon.Value(`{"result":null}`)}}
}

func (c *conversation) replayOpen(step *transcript.Step) outcome {
	id := step.Target
	switch {
	case step.Reply.Value == nil:
		return skipped("it failed on a file that the recording lacks")
	case step.Header == nil:
		c.open, c.adrift = id, true
		return skipped(lacksProfile)
	}
	arguments := canon.Object{"path": canon.Quote(target.DigestPrefix + id.SHA256), "provider_id": canon.Quote(replay.ID)}
	switch id.Format {
	case target.Raw:
		arguments["format"], arguments["entry_point"] = canon.Quote(id.Format), canon.Quote(id.EntryPoint)
		fallthrough
	case target.MachOUniversal:
		arguments["architecture"] = canon.Quote(id.Architecture)
	}
	// Without the snapshot the answers are the same; only the ledger has fewer records.
	if saved := c.files[step.Arguments.Get("snapshot_path").Text()]; saved != nil && saved.records != nil {
		arguments["snapshot_path"] = canon.Quote(saved.path)
		maps.Copy(c.ledger, saved.records)
	}
	c.open, c.adrift = id, c.adrift && id == c.open
	got, o := c.send(step, canon.Join(arguments))
	earlier := c.handle
	c.handle = got.Value.Get("result", transcript.TargetArgument).Text()
	if earlier != "" && c.handle != "" && earlier != c.handle { // the recorded server dropped it, and kept its Evidence
		if _, closed := c.send(closing(), canon.Join(canon.Object{transcript.TargetArgument: canon.Quote(earlier)})); closed.verdict != report.Same {
			return closed
		}
	}
	return o
}

func (c *conversation) replayQuestion(step *transcript.Step, op ops.Operation) outcome {
	switch {
	case step.Header == nil && step.Target != (target.Identity{}):
		return skipped(lacksProfile)
	case c.adrift || step.Adrift:
		c.adrift = true
		return skipped(lacksEdit)
	}
	got, o := c.send(step, step.Arguments)
	unopened := got.Err != nil && got.Err.Code == fault.TargetUnavailable && o.verdict == report.Failed && step.Header == nil
	switch {
	case step.Exchange == nil && transcript.IsMiss(got.Err):
		c.adrift = op.Mutates
		return skipped("the recording lacks the whole answer")
	case unopened:
		return skipped("the recording lacks the target that was open")
	}
	c.note(step)
	return o
}

// note follows the record of a reply into the ledger.
func (c *conversation) note(step *transcript.Step) {
	if id := step.Reply.Value.Get("evidence_id").Text(); id != "" {
		c.ledger[id] = step.Target.SHA256
	}
}

func (c *conversation) file(recorded string) *file {
	if c.files[recorded] == nil {
		c.files[recorded] = &file{path: fmt.Sprint("file-", len(c.files), ".json")} // in the server's own folder
	}
	return c.files[recorded]
}
