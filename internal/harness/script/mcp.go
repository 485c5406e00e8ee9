package script

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/mcpclient"
)

// serve starts `rea mcp`, in place of any that is running, and prints its greeting.
func (s *state) serve(flags []string) {
	s.print(s.greet(flags))
}

func (s *state) greet(flags []string) canon.Value {
	if s.client != nil {
		s.hangup(nil)
	}
	s.serverCmd = s.command(append([]string{"mcp"}, flags...)...)
	var err error
	s.client, err = mcpclient.Start(s.serverCmd)
	s.Check(err)
	greeting, err := s.client.Greet(s.ctx)
	s.checkServer(err)
	return greeting
}

// checkServer fails the script with the server's log.
func (s *state) checkServer(err error) {
	if err != nil {
		s.Fatalf("%v\nThe server's log is:\n%s", err, s.client.Kill())
	}
}

// running returns the client of the server, which the first request starts.
func (s *state) running() *mcpclient.Client {
	if s.client == nil {
		s.greet(nil)
	}
	return s.client
}

// hangup ends the server's input, and demands a clean exit.
func (s *state) hangup([]string) {
	err := s.running().Hangup()
	s.client = nil
	s.expectStatus(s.serverCmd, err, 0)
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
	reply, err := s.running().Call(s.ctx, method, params)
	s.checkServer(err)
	return reply
}

// sent returns the client, which must have sent a request with the label.
func (s *state) sent(label string) *mcpclient.Client {
	if s.client == nil || !s.client.Sent(label) {
		s.Fatalf("no request has the label %s", label)
	}
	return s.client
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
	s.checkServer(s.running().Send(label, "tools/call", params))
}

func (s *state) await(args []string) {
	reply, err := s.sent(args[0]).Await(s.ctx, args[0])
	s.checkServer(err)
	s.conclude(s.unwrap(reply))
}

// pending demands that a call has no reply by the time the server answers a ping.
func (s *state) pending(args []string) {
	client := s.sent(args[0])
	s.exchange("ping", canon.Object{})
	if reply := client.Reply(args[0]); reply != nil {
		s.Fatalf("%s has been answered already: %.500s", args[0], reply)
	}
}

func (s *state) cancel(args []string) {
	s.checkServer(s.sent(args[0]).Notify("notifications/cancelled", canon.Object{"requestId": canon.Quote(args[0])}))
}

// progress prints a call's notifications, waiting for the first. Negated, it
// demands that the server has sent none at all, whatever their token.
func (s *state) progress(args []string) {
	client := s.running()
	if s.negated != (len(args) == 0) {
		s.Fatalf("usage: progress LABEL, or ! progress")
	}
	if s.negated {
		s.exchange("ping", canon.Object{})
		if len(client.Progress()) > 0 {
			s.Fatalf("the server reported progress: %s", client.Progress())
		}
		return
	}
	token := args[0]
	s.checkServer(s.sent(token).AwaitProgress(s.ctx, token))
	s.print(canon.Join(canon.Array[canon.Value](client.Progress()[token])))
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

// parts follows a reply through its parts, each of which must fit an agent, and prints the whole.
func (s *state) parts(args []string) {
	const limit = 40_000
	fitting := func(call []string) (canon.Value, bool) {
		reply := s.exchange("tools/call", s.toolCall(call))
		text, _ := lookup(reply, ".result.content[0].text")
		if size := utf8.RuneCountInString(text.Text()); size > limit {
			s.Fatalf("a reply of %s has %d characters, which is over %d", call[0], size, limit)
		}
		_, failed := s.unwrap(reply)
		content, _ := canon.Parse([]byte(text.Text())) // unwrap has checked it
		return content, failed
	}
	first, failed := fitting(args)
	whole, err := mcpclient.ReadParts(first, func(cursor string) canon.Value {
		part, _ := fitting([]string{"read_reply_part", "cursor=" + canon.Quote(cursor).String()})
		return part
	})
	if s.Check(err); failed {
		whole = whole.Get("error")
	}
	s.conclude(whole, failed)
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
