package mcpclient

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
)

// ReadParts returns the whole of a reply, given its first part. next calls read_reply_part with a cursor.
// It follows the manual's rule for joining, and shares no code with the server.
func ReadParts(first canon.Value, next func(cursor string) canon.Value) (canon.Value, error) {
	if first.Get("part") == nil {
		return first, nil
	}
	var whole joined
	for number, reply := 1, first; ; number++ {
		var part struct {
			Number    int      `json:"number"`
			Of        int      `json:"of"`
			Continues []string `json:"continues"`
			Next      string   `json:"next_cursor"`
		}
		if err := reply.Get("part").Decode(&part); err != nil || part.Number != number || (part.Next == "") != (number == part.Of) {
			return nil, fmt.Errorf("this should be part %d: %.500s", number, reply)
		}
		if whole.add(reply.With("part", nil), "", part.Continues); part.Next == "" {
			return canon.Join(whole.node()), nil
		}
		reply = next(part.Next)
	}
}

// joined is a value so far.
type joined struct {
	latest  canon.Value // its last piece, which tells its type
	text    strings.Builder
	rows    []*joined
	members map[string]*joined
}

var pointerEscaper = strings.NewReplacer("~", "~0", "/", "~1")

func (j *joined) add(piece canon.Value, pointer string, continues []string) {
	j.latest = piece
	j.text.WriteString(piece.Text())
	for i, row := range piece.Elements() {
		if i > 0 || !slices.Contains(continues, pointer+"/"+strconv.Itoa(len(j.rows)-1)) {
			j.rows = append(j.rows, new(joined))
		}
		j.rows[len(j.rows)-1].add(row, pointer+"/"+strconv.Itoa(len(j.rows)-1), continues)
	}
	for name, member := range piece.Members() {
		if j.members == nil {
			j.members = map[string]*joined{}
		}
		if j.members[name] == nil {
			j.members[name] = new(joined)
		}
		j.members[name].add(member, pointer+"/"+pointerEscaper.Replace(name), continues)
	}
}

func (j *joined) node() canon.Node {
	switch {
	case j.latest.IsString():
		return canon.Quote(j.text.String())
	case j.latest.IsArray():
		var rows canon.Array[canon.Node]
		for _, row := range j.rows {
			rows = append(rows, row.node())
		}
		return rows
	case j.latest.IsObject():
		members := canon.Object{}
		for name, member := range j.members {
			members[name] = member.node()
		}
		return members
	}
	return j.latest
}
