package script

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
)

// serve starts `rea mcp`, in place of any that is running, and prints its greeting.
func (s *state) serve(flags []string) {
	s.print(s.greet(flags))
}

func (s *state) greet(flags []string) canon.Value {
	if s.server != nil {
		s.hangup(nil)
	}
	started, err := startServer(s.command(append([]string{"mcp"}, flags...)...))
	s.Check(err)
	s.server = started
	greeting := s.exchange("initialize", canon.Value(`{"capabilities":{},"clientInfo":{"name":"rea-conform","version":"1"},"protocolVersion":"2025-06-18"}`))
	if greeting.Get("result") == nil {
		s.Fatalf("initialize failed: %s", greeting)
	}
	s.Check(started.write("", "notifications/initialized", canon.Object{}))
	return greeting.Get("result")
}

// running returns the server, which the first request starts.
func (s *state) running() *server {
	if s.server == nil {
		s.greet(nil)
	}
	return s.server
}

// hangup ends the server's input, and demands a clean exit.
func (s *state) hangup([]string) {
	ending := s.running()
	s.server = nil
	ending.stdin.Close()
	s.expectStatus(ending.cmd, ending.wait(), 0)
}

// arguments makes an object of NAME=VALUE words.
func (s *state) arguments(words []string) canon.Object {
	object := canon.Object{}
	for _, word := range words {
		name, value, ok := strings.Cut(word, "=")
		if !ok {
			s.Fatalf("%s is not NAME=VALUE", word)
		}
		object[name] = s.value(value)
	}
	return object
}

func (s *state) toolCall(args []string) canon.Object {
	return canon.Object{"name": canon.Quote(args[0]), "arguments": s.arguments(args[1:])}
}

func (s *state) exchange(method string, params canon.Node) canon.Value {
	label := s.running().freshLabel()
	s.Check(s.server.write(label, method, params))
	return s.reply(label)
}

func (s *state) sent(label string) *server {
	if s.server == nil || !s.server.labels[label] {
		s.Fatalf("no request has the label %s", label)
	}
	return s.server
}

func (s *state) reply(label string) canon.Value {
	server := s.sent(label)
	if err := server.readUntil(s.ctx, func() bool { return server.replies[label] != nil }); err != nil {
		s.Fatalf("no reply: %v", err)
	}
	return server.replies[label]
}

// unwrap returns a tool's answer or its error envelope, having checked the conventions that every reply keeps.
func (s *state) unwrap(reply canon.Value) (content canon.Value, failed bool) {
	result := reply.Get("result")
	text, _ := lookup(result, ".content[0].text")
	content, err := canon.Parse([]byte(text.Text()))
	if err != nil {
		s.Fatalf("the reply's text is not JSON: %.500s", reply)
	}
	failed = result.Get("isError").String() == "true"
	switch structured := result.Get("structuredContent"); {
	case failed && (structured != nil || !content.Get("error", "code").IsString()):
		s.Fatalf("a failure must hold an error envelope as text, and no structuredContent: %.500s", result)
	case !failed && !structured.Equal(content):
		s.Fatalf("the reply's text and its structuredContent differ:\n%s", difference(content, structured))
	case result.Get("_meta", "provenance", "untrusted_content").String() != "true":
		s.Fatalf("the reply's _meta does not mark its content as untrusted: %.500s", result.Get("_meta"))
	case failed:
		return content.Get("error"), true
	}
	return content, false
}

func (s *state) conclude(content canon.Value, failed bool) {
	s.print(content)
	switch {
	case failed && !s.negated:
		s.Fatalf("the request failed")
	case !failed && s.negated:
		s.Fatalf("the request succeeded, but should have failed")
	}
}

func (s *state) call(args []string) {
	s.conclude(s.unwrap(s.exchange("tools/call", s.toolCall(args))))
}

// send makes a call without waiting, and asks for its progress.
func (s *state) send(args []string) {
	label, params := args[0], s.toolCall(args[1:])
	params["_meta"] = canon.Object{"progressToken": canon.Quote(label)}
	s.Check(s.running().write(label, "tools/call", params))
}

func (s *state) await(args []string) { s.conclude(s.unwrap(s.reply(args[0]))) }

// pending demands that a call has no reply by the time the server answers a ping.
func (s *state) pending(args []string) {
	server := s.sent(args[0])
	s.exchange("ping", canon.Object{})
	if reply := server.replies[args[0]]; reply != nil {
		s.Fatalf("%s has been answered already: %.500s", args[0], reply)
	}
}

func (s *state) cancel(args []string) {
	s.Check(s.sent(args[0]).write("", "notifications/cancelled", canon.Object{"requestId": canon.Quote(args[0])}))
}

// progress prints a call's notifications, waiting for the first. Negated, it
// demands that the server has sent none at all, whatever their token.
func (s *state) progress(args []string) {
	server := s.running()
	if s.negated != (len(args) == 0) {
		s.Fatalf("usage: progress LABEL, or ! progress")
	}
	if s.negated {
		if s.exchange("ping", canon.Object{}); len(server.progress) > 0 {
			s.Fatalf("the server reported progress: %s", server.progress)
		}
		return
	}
	token := args[0]
	if err := s.sent(token).readUntil(s.ctx, func() bool { return server.progress[token] != nil }); err != nil {
		s.Fatalf("no progress: %v", err)
	}
	s.print(canon.Join(canon.Array[canon.Value](server.progress[token])))
}

// pages follows next_offset through a list, and prints all its rows.
func (s *state) pages(args []string) {
	size := s.number(args[0])
	var rows canon.Array[canon.Value]
	for {
		page, failed := s.unwrap(s.exchange("tools/call", s.toolCall(slices.Concat(args[1:], []string{"limit=" + args[0], fmt.Sprint("offset=", len(rows))}))))
		found, next := page.Get("result").Elements(), page.Get("next_offset")
		rows = append(rows, found...)
		last, end := next.IsNull(), fmt.Sprint(len(rows))
		switch {
		case failed, len(found) > size, !last && (len(found) < size || next.String() != end), last && page.Get("total").String() != end:
			s.print(page)
			s.Fatalf("this page of at most %d rows, which ends at row %s, is wrong", size, end)
		case last:
			s.print(canon.Join(rows))
			return
		}
	}
}

// rpc sends any request, and prints its result or its JSON-RPC error.
func (s *state) rpc(args []string) {
	reply := s.exchange(args[0], s.arguments(args[1:]))
	if failure := reply.Get("error"); failure != nil {
		s.conclude(failure, true)
		return
	}
	s.conclude(reply.Get("result"), false)
}
