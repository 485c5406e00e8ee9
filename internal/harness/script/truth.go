package script

import (
	"context"
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/harness/truth"
)

// truth opens a sample over MCP, and holds the answers to its facts.
func (s *state) truth(args []string) {
	path, facts, err := truth.WriteSample(args[0], s.MkAbs("."))
	s.Check(err)
	var verdict truth.Verdict
	if _, err = s.callTool("open_binary", canon.Object{"path": canon.Quote(path)}); err == nil {
		verdict, err = truth.Judge(s.ctx, s.answer, facts)
	}
	if truth.NotJudged(err) {
		s.skip(strings.ReplaceAll(err.Error(), path, "this sample")) // the path differs from run to run
	}
	s.Check(err)
	s.print(fmt.Appendln(nil, verdict))
	if err := verdict.Err(); err != nil {
		s.print(fmt.Appendln(nil, err))
		s.Fatalf("the answers do not meet the facts: %v", verdict)
	}
}

func (s *state) answer(_ context.Context, request session.Request) (answer session.Answer, err error) {
	if reason := s.lacks(request.Operation); reason != "" {
		return answer, fault.New(fault.CapabilityUnavailable, "%s", reason)
	}
	record, err := s.callTool(request.Operation, request.Parameters)
	if err != nil {
		return answer, err
	}
	answer.Result, answer.Coverage = record.Get("normalized_result"), record.Get("relationship_coverage")
	return answer, record.Get("limitations").Decode(&answer.Limitations)
}

// callTool returns a failure as an error, and does not end the script.
func (s *state) callTool(name string, arguments canon.Node) (canon.Value, error) {
	content, failed := s.unwrap(s.exchange("tools/call", canon.Object{"name": canon.Quote(name), "arguments": arguments}))
	if !failed {
		return content, nil
	}
	refusal := new(fault.Error)
	s.Check(content.Decode(refusal))
	return nil, refusal
}
