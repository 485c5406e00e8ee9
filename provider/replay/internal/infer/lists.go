package infer

import (
	"bytes"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// list is a complete list of functions, names or strings.
type list struct {
	*transcript.Exchange
	rows func() []result.Row
}

// readList returns nil if the list is not recorded.
func (f *Facts) readList(operation string) *list {
	e := f.find(operation, nil)
	if e == nil || !e.Result.IsArray() {
		return nil
	}
	if rows := e.Result.Elements(); bytes.Count(e.Result, []byte(rowStart)) != len(rows) || len(rows) > 0 && !bytes.HasPrefix(rows[0], []byte(rowStart)) {
		return nil
	}
	return &list{e, sync.OnceValue(func() (rows []result.Row) {
		f.note(e.Result.Decode(&rows))
		return rows
	})}
}

// rowStart begins each row. It cannot stand inside a string.
const rowStart = `{"address":"`

// holding returns the rows whose text holds a piece of JSON. That is far quicker than decoding a long list.
func (l *list) holding(piece string) (rows []canon.Value) {
	for rest := []byte(l.Result); ; {
		at := bytes.Index(rest, []byte(piece))
		if at < 0 {
			return rows
		}
		start := bytes.LastIndex(rest[:at+len(piece)], []byte(rowStart))
		if start < 0 {
			return rows
		}
		rest = rest[start:]
		end := bytes.Index(rest, []byte(","+rowStart))
		if end < 0 {
			end = len(rest) - len("]")
		}
		if row, err := canon.Parse(rest[:end]); err == nil {
			rows = append(rows, row)
		}
		rest = rest[end:]
	}
}

func (l *list) at(address string) []canon.Value { return l.holding(rowStart + address + `",`) }

// endingIn returns the rows whose value ends in a text, and perhaps some others.
func (l *list) endingIn(text string) []canon.Value {
	return l.holding(canon.Quote(text).String()[1:])
}

func decoded[T any](rows []canon.Value) (typed []T) {
	_ = canon.Join(canon.Array[canon.Value](rows)).Decode(&typed) // a row of another shape is no candidate
	return typed
}

func (f *Facts) readSegments() (segments []result.Segment) {
	if e := f.find(ops.ListSegments, nil); e != nil {
		f.note(e.Result.Decode(&segments))
	}
	return segments
}

// segmentAt returns the segment that holds an address, or nil.
func (f *Facts) segmentAt(text string) *result.Segment {
	address, _ := result.ParseAddress(text)
	return result.SegmentAt(f.segments(), address)
}

// knownParameters are those whose meaning compute knows.
var knownParameters = []string{"address", "name", "procedure", "pattern", "mode", "case_sensitive"}

// compute returns a result that follows from other answers, with one of those. Its parameters are plain.
func (f *Facts) compute(operation string, parameters canon.Value) (value canon.Value, source *transcript.Exchange) {
	for name := range parameters.Members() {
		if !slices.Contains(knownParameters, name) {
			return nil, nil
		}
	}
	switch address := parameters.Get("address").Text(); operation {
	case ops.SearchStrings:
		return f.search(f.texts(), parameters)
	case ops.SearchProcedures:
		return f.search(f.procedures(), parameters)
	case ops.ListStrings:
		return f.filter(f.texts(), parameters)
	case ops.ListNames:
		return f.filter(f.names(), parameters)
	case ops.AddressName:
		if value, source = f.filter(f.names(), parameters); address == "" || value == nil {
			return nil, nil
		}
		for _, row := range value.Elements() {
			if row.Get("symbol", "primary").String() == "true" {
				return row.Get("value"), source
			}
		}
		return canon.Null, source
	case ops.ProcedureAddress:
		if l := f.procedures(); l != nil && l.at(parameters.Get("procedure").Text()) != nil {
			return parameters.Get("procedure"), l.Exchange
		}
	case ops.ResolveContainingProcedure:
		return f.containment(address)
	}
	return nil, nil
}

func (f *Facts) filter(l *list, parameters canon.Value) (canon.Value, *transcript.Exchange) {
	if l == nil {
		return nil, nil
	}
	var rows []canon.Value
	if name := parameters.Get("name"); name != nil {
		rows = slices.DeleteFunc(l.endingIn(name.Text()), func(row canon.Value) bool { return !row.Get("value").Equal(name) })
	} else if address := parameters.Get("address").Text(); address == "" {
		return nil, nil
	} else if rows = l.at(address); rows == nil && f.segmentAt(address) == nil { // the provider may refuse the address
		return nil, nil
	}
	return canon.Join(canon.Array[canon.Value](rows)), l.Exchange
}

// limitations returns those of a computed answer: the ones that the traits declare for its operation, between
// the ones that the provider gives every answer about this target. The source shows which those are.
func (f *Facts) limitations(operation string, source *transcript.Exchange) (all []string, known bool) {
	before, after, known := f.general(source)
	// A note could also be about the source alone, so a second answer must have it too.
	if len(after) > 0 {
		segments := f.find(ops.ListSegments, nil)
		known = known && segments != nil && slices.Equal(segments.Limitations, slices.Concat(before, f.declared(ops.ListSegments), after))
	}
	return slices.Concat(before, f.declared(operation), after), known
}

func (f *Facts) declared(operation string) []string {
	return f.recording.Traits.Operations[operation].Limitations
}

// general returns the limitations around the declared ones, of an answer that holds nothing but these and its result.
func (f *Facts) general(e *transcript.Exchange) (before, after []string, known bool) {
	declared := f.declared(e.Operation)
	if len(declared) == 0 || !e.Raw.Equal(e.Result) || !e.Coverage.IsNull() || len(e.Locations.Elements()) > 0 {
		return nil, nil, false
	}
	at := slices.Index(e.Limitations, declared[0])
	if end := at + len(declared); at >= 0 && end <= len(e.Limitations) && slices.Equal(e.Limitations[at:end], declared) {
		return e.Limitations[:at], e.Limitations[end:], true
	}
	return nil, nil, false
}
