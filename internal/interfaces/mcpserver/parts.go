package mcpserver

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

const (
	readPart = "read_reply_part"
	// maxHeldBytes bounds the long replies that are held. The one last used stays, whatever its size.
	maxHeldBytes = 64 << 20
)

// longReplies holds the replies that go out in parts. To ask again for each part would
// not do: a call may be an edit or a close, and its answer may have changed meanwhile.
type longReplies struct {
	mu     sync.Mutex
	issued int
	held   []*longReply // the one last used comes last
}

type longReply struct {
	id    string
	size  int
	parts func() []view.Part
}

func (l *longReplies) hold(reply canon.Value) *longReply {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.issued++
	added := &longReply{"r" + strconv.Itoa(l.issued), len(reply), sync.OnceValue(func() []view.Part { return view.Split(reply) })}
	kept, size := len(l.held), added.size
	for ; kept > 0 && size+l.held[kept-1].size <= maxHeldBytes; kept-- {
		size += l.held[kept-1].size
	}
	l.held = append(slices.Delete(l.held, 0, kept), added)
	return added
}

func (l *longReplies) find(id string) *longReply {
	l.mu.Lock()
	defer l.mu.Unlock()
	i := slices.IndexFunc(l.held, func(r *longReply) bool { return r.id == id })
	if i < 0 {
		return nil
	}
	found := l.held[i]
	l.held = append(slices.Delete(l.held, i, i+1), found)
	return found
}

func (r *longReply) cursor(number int) string { return fmt.Sprintf("%s.%d", r.id, number) }

// part returns a part, counted from 1, with the member that says which it is.
func (r *longReply) part(number int) canon.Value {
	parts := r.parts()
	part := parts[number-1]
	about := struct {
		Number     int      `json:"number"`
		Of         int      `json:"of"`
		Continues  []string `json:"continues,omitzero"`
		NextCursor string   `json:"next_cursor,omitzero"`
		Note       string   `json:"note,omitzero"`
	}{Number: number, Of: len(parts), Continues: part.Continues}
	if number < len(parts) {
		about.NextCursor, about.Note = r.cursor(number+1), "The reply is not whole. Give next_cursor to "+readPart+" for more."
	}
	return fmt.Appendf(nil, `{"part":%s,%s`, display.EscapeJSON(canon.MustMarshal(about)), part.JSON[len("{"):])
}

func (s *server) partTool() tool {
	op := ops.Operation{
		Name:    readPart,
		Summary: "Read the next part of a reply that was too long to send whole",
		Use:     "Each part has the reply's shape, with the next rows of its lists and the next lines of its texts.",
		Params:  []ops.Param{{Name: "cursor", Required: true, Help: "part.next_cursor of the previous reply"}},
		Example: `{"cursor":"r1.2"}`,
	}
	return tool{Operation: op, effect: reads, run: func(_ context.Context, given canon.Value, _ *mcp.CallToolRequest) (reply, error) {
		arguments, err := op.Normalize(given)
		if err != nil {
			return reply{}, err
		}
		cursor := arguments.Get("cursor").Text()
		id, digits, _ := strings.Cut(cursor, ".")
		number, _ := strconv.Atoi(digits)
		if long := s.long.find(id); long != nil && number >= 1 && number <= len(long.parts()) {
			return reply{Value: long.part(number)}, nil
		}
		return reply{}, fault.Rejected(readPart, fault.NotFound, "The cursor %.40q names no part of a reply that the server still holds.", cursor).
			Remedy("Make the first call again, and use the cursor in its reply.")
	}}
}
