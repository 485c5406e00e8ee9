package view

import (
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// Page is what one reply shows of a record.
type Page struct {
	Record *evidence.Record
	Result canon.Value // of a list, only the chosen rows
	// Total and NextOffset are those of a Reply.
	Total, NextOffset *int
	Names             Names

	shape   Shape
	unnamed string // a note on the names that are missing
}

// Page chooses the rows to show.
func (s Shape) Page(r *evidence.Record) *Page {
	p := &Page{Record: r, Result: r.Result, shape: s}
	if r.Operation == ops.CompareBinaries && (s.paged() || s.View == Brief || s.Changes) {
		p.pageComparison()
	} else if s.paged() && r.Result.IsArray() {
		list := indexOf(r)
		if s.Filter != "" {
			p.Result = filtered(r.Result, s.Filter)
			list = newIndex(p.Result)
		}
		p.keepRows(list)
	}
	return p
}

// keepRows cuts Result, a list with the given index, down to the page.
func (p *Page) keepRows(list index) {
	s := p.shape
	total := len(list) - 1
	start, count := min(s.offset(), total), total
	if s.Limit != nil {
		count = *s.Limit
	}
	if s.bounded {
		count = min(count, maxRows)
	}
	end := start + min(count, total-start)
	if p.Total, p.Result = &total, list.rows(p.Result, start, end); end < total {
		p.NextOffset = &end
	}
}

func filtered(list canon.Value, text string) canon.Value {
	var rows canon.Array[canon.Value]
	wanted := strings.ToLower(text)
	for _, row := range list.Elements() {
		if strings.Contains(strings.ToLower(row.Text()+row.Get("value").Text()+row.Get("name").Text()), wanted) {
			rows = append(rows, row)
		}
	}
	return canon.Join(rows)
}

// index holds where each row of a list starts, and where one more would.
type index []int

func newIndex(list canon.Value) index {
	rows := list.Elements()
	starts := append(make(index, 0, len(rows)+1), len("["))
	for i, row := range rows {
		starts = append(starts, starts[i]+len(row)+len(","))
	}
	return starts
}

func (x index) rows(list canon.Value, start, end int) canon.Value {
	if start == end {
		return canon.Value("[]")
	}
	return append(append(canon.Value("["), list[x[start]:x[end]-1]...), ']')
}

// lastPaged spares each further page of a list the walk through all of it. An id fixes a result's bytes.
var lastPaged struct {
	sync.Mutex
	id evidence.ID
	index
}

func indexOf(r *evidence.Record) index {
	lastPaged.Lock()
	defer lastPaged.Unlock()
	if r.ID == "" || r.ID != lastPaged.id {
		lastPaged.id, lastPaged.index = r.ID, newIndex(r.Result)
	}
	return lastPaged.index
}

// Reply is a brief or paged answer.
type Reply struct {
	EvidenceID  evidence.ID `json:"evidence_id"`
	Target      string      `json:"target,omitzero"` // the handle of the binary that the answer is about
	Result      canon.Value `json:"result"`
	Total       *int        `json:"total,omitzero"`
	NextOffset  *int        `json:"next_offset,omitzero"`
	Limitations []string    `json:"limitations"`
	Notice      string      `json:"notice,omitzero"`
}

// JSON returns the record, or the Reply that the shape asks for.
func (p *Page) JSON() canon.Value {
	s, r := p.shape, p.Record
	if s.View != Brief && !s.paged() {
		return canon.Join(r)
	}
	reply := Reply{EvidenceID: r.ID, Result: p.Result, Total: p.Total, NextOffset: p.NextOffset, Limitations: r.ShownLimitations(), Notice: r.Notice}
	if s.Handle {
		reply.Target = r.Handle
	}
	if s.View == Brief {
		reply.Result, reply.Limitations = brief(r.Operation, p.Result, p.Names), p.Notes()
	}
	if s.bounded && p.Total != nil && reply.Result.IsArray() {
		reply.endWithin(MaxReply, s.offset())
	}
	return canon.MustMarshal(reply)
}

// endWithin ends a page early if its rows are long, so that next_offset alone leads through a list. One row always stays.
func (r *Reply) endWithin(room, offset int) {
	frame := *r
	frame.Result, frame.NextOffset = canon.Value("[]"), r.Total
	room -= len(display.EscapeJSON(canon.MustMarshal(frame)))
	rows := r.Result.Elements()
	for i, row := range rows {
		if room -= len(display.EscapeJSON(row)) + len(","); room < 0 && i > 0 {
			r.Result, r.NextOffset = canon.Join(canon.Array[canon.Value](rows[:i])), new(offset+i)
			return
		}
	}
}
