package mcpserver

import (
	"bytes"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// reply is what a tool returns.
type reply struct {
	canon.Value
	notice string // goes out as a text of its own, since a record has no room outside its hash
}

// result turns what any tool returned into what the client gets. Every reply passes here, so every one keeps to the limits.
func (s *server) result(tool string, answer reply, err error) *mcp.CallToolResult {
	text := display.EscapeJSON(answer.Value)
	if err == nil && !s.Compact {
		err = s.checkBudget(text)
	}
	if err != nil {
		envelope := fault.From(err)
		s.Log.Warn("call failed", "tool", tool, "code", envelope.Code)
		text = display.EscapeJSON(canon.Join(canon.Object{"error": canon.MustMarshal(envelope)}))
	}
	if s.Compact && len(text) > view.MaxReply {
		text = s.long.hold(text).part(1)
	}
	result := &mcp.CallToolResult{
		Meta:    mcp.Meta{"provenance": json.RawMessage(`{"untrusted_content":true,"source":"analysis_target"}`)},
		Content: []mcp.Content{&mcp.TextContent{Text: string(text)}}, IsError: err != nil,
	}
	if answer.notice != "" {
		result.Content = append(result.Content, &mcp.TextContent{Text: answer.notice})
	}
	if err == nil {
		result.StructuredContent = json.RawMessage(text)
	}
	return result
}

// checkBudget refuses a reply that is too large to send, since its caller expects it whole.
func (s *server) checkBudget(text canon.Value) error {
	const framing = 1024
	// It is sent twice, once inside a string.
	size := 2*len(text) + bytes.Count(text, []byte(`"`)) + bytes.Count(text, []byte(`\`))
	if size <= s.MaxResponseBytes-framing {
		return nil
	}
	type limits struct {
		Budget    int    `json:"max_response_bytes"`
		Needed    int    `json:"response_bytes"`
		Reference string `json:"evidence_reference,omitzero"`
	}
	cursor := s.long.hold(text).cursor(1)
	return fault.New(fault.ResourceConstraint, "The reply needs %d bytes, and the response budget is %d. The session keeps its Evidence.", size, s.MaxResponseBytes).
		Remedy("Call %s with the cursor %q to read it in parts. Or ask for less, save it with export_evidence_bundle, or raise REA_MCP_MAX_RESPONSE_BYTES.", readPart, cursor).
		With(struct {
			Resource string `json:"resource"`
			Cursor   string `json:"cursor"`
			Limits   limits `json:"reported_limits"`
		}{"transport", cursor, limits{s.MaxResponseBytes, size, text.Get("evidence_id").Text()}})
}
