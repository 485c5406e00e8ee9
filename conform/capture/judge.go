package capture

import (
	"fmt"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// judge compares a reply with the recorded one.
func judge(step *transcript.Step, got transcript.Reply) outcome {
	want := step.Reply
	if step.Exchange != nil && want.Record != nil {
		want.Record = asThisReleaseSeals(step)
	}
	if want.Record != nil && got.Record != nil && want.Record.ID == got.Record.ID { // both are verified, and cover all that is compared
		return outcome{verdict: report.Same}
	}
	before, after := portable(want), portable(got)
	switch {
	case step.Tool == sessionTool && want.Value != nil && got.Value != nil:
		before, after = openTarget(want.Value), openTarget(got.Value)
	case isView(want.Value) && got.Record != nil: // the recorded server shortened its replies by default
		before, after = want.Value.Get("evidence_id"), got.Value.Get("evidence_id")
	}
	if before.Equal(after) {
		return outcome{verdict: report.Same}
	}
	if want.Record != nil && workflow.IsEmpty(want.Record.Result) && got.Err != nil && fault.IsRejected(got.Err, fault.Unmapped) {
		return outcome{verdict: report.Skipped, reason: "the provider found nothing at an address that is in no segment, which rea reports as an error"}
	}
	if want.Answered() != got.Answered() {
		return outcome{verdict: report.Failed, reason: fmt.Sprintf("the recording has %s, but rea gave %s", describe(want), describe(got))}
	}
	failed := outcome{verdict: report.Failed, reason: "the reply differs from the recorded one", differences: compare.Values(before, after)}
	if got.Err != nil {
		failed.reason = "rea gave " + describe(got)
	}
	return failed
}

// asThisReleaseSeals returns the recorded record with the two sentences whose
// place in the hash differs from rea 6.7.0's: one says replayed, the other edited.
func asThisReleaseSeals(step *transcript.Step) *evidence.Record {
	r := *step.Reply.Record
	limitations := slices.DeleteFunc(slices.Clone(r.Limitations), func(sentence string) bool { return sentence == evidence.ReplaySentence })
	if edited := step.Exchange.State != transcript.Unedited || step.Header.Traits.Mutates(r.Operation); edited && !r.Edited() {
		limitations = append(limitations, evidence.EditedSentence)
	}
	if slices.Equal(limitations, r.Limitations) {
		return &r
	}
	r.Limitations = limitations
	return evidence.Seal(r)
}

func describe(reply transcript.Reply) string {
	switch {
	case reply.Err != nil:
		return fmt.Sprintf("the error %.40s (%.300s)", reply.Err.Code, reply.Err.Message)
	case reply.Refusal != nil:
		return fmt.Sprintf("the JSON-RPC error %.200s", reply.Refusal)
	}
	return "an answer"
}

// portable returns the part of a reply that must be equal on any machine.
func portable(reply transcript.Reply) canon.Value {
	switch {
	case reply.Record != nil:
		unnamed := *reply.Record
		if unnamed.Subject != nil {
			unnamed.Subject = &evidence.Subject{Artifact: unnamed.Subject.Artifact}
		}
		return canon.Join(&unnamed)
	case reply.Err != nil:
		return canon.Join(canon.Object{"error": canon.Object{"code": canon.Quote(string(reply.Err.Code)), "category": canon.Quote(reply.Err.Category)}})
	case reply.Refusal != nil:
		return canon.Join(canon.Object{"jsonrpc_error": reply.Refusal.Get("code")})
	case isView(reply.Value):
		shown := slices.DeleteFunc(reply.Value.Get("limitations").Elements(), func(v canon.Value) bool { return v.Text() == evidence.ReplaySentence })
		return withoutLocal(reply.Value).With("limitations", canon.Join(canon.Array[canon.Value](shown)))
	case reply.Value.Get("result", "sha256") != nil: // an opened target
		return withoutPaths(reply.Value.With("result", withoutLocal(reply.Value.Get("result"))))
	}
	return withoutPaths(reply.Value)
}

// withoutLocal drops the handle, which is the server's own choice, and what a reply says about this machine's annotations file.
func withoutLocal(v canon.Value) canon.Value {
	return v.With(transcript.TargetArgument, nil).With("annotations_path", nil).With("notice", nil)
}

// isView reports whether a reply is a brief or paged form of a record.
func isView(v canon.Value) bool { return v.Get("evidence_id") != nil && v.Get("result") != nil }

// withoutPaths drops the paths and byte counts of a session tool's result.
func withoutPaths(v canon.Value) canon.Value {
	switch {
	case v.IsArray():
		elements := v.Elements()
		for i, element := range elements {
			elements[i] = withoutPaths(element)
		}
		return canon.Join(canon.Array[canon.Value](elements))
	case !v.IsObject():
		return v
	case v.Get("evidence_id") != nil: // a record or its summary, whose content is all compared
		if subject := v.Get("subject"); subject.IsObject() {
			return v.With("subject", subject.With("name", nil).With("local_path", nil))
		}
		return v
	}
	kept := canon.Object{}
	for name, member := range v.Members() {
		if name != "path" && name != "bytes" {
			kept[name] = withoutPaths(member)
		}
	}
	return canon.Join(kept)
}

// openTarget cuts a session report down to its target and profile. The rest describes the installation.
func openTarget(reply canon.Value) canon.Value {
	result := reply.Get("result")
	kept := canon.Object{"analysis_profile": result.Get("analysis_provider_binding", "analysis_profile")}
	for _, name := range []string{"open", "sha256", "kind", "format", "architecture", "entry_point"} {
		kept[name] = result.Get(name)
	}
	return canon.Join(kept)
}
