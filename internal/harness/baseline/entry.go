package baseline

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"sync"

	"github.com/klauspost/compress/snappy"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// entry is one exchange. It is held compressed, since the answers about
// thousands of functions run to gigabytes of text that says little that is new.
type entry struct {
	transcript.Question
	header *transcript.Header
	// profile is the one that the answer's record would name: the header's, or a workflow's.
	profile *profile.Profile
	refused bool
	// about is the function or address that the question concerns, if any.
	about string
	// files are the baseline's files that hold it.
	files  []string
	packed []byte // equal outcomes have equal bytes
}

var scratch = sync.Pool{New: func() any { return new([]byte) }}

func newEntry(h *transcript.Header, e *transcript.Exchange) *entry {
	held := &entry{Question: e.Question, header: h, profile: &h.Profile, refused: e.Err != nil, about: about(e)}
	var refusal, workflow canon.Value
	if e.Err != nil {
		refusal = canon.MustMarshal(e.Err)
	}
	if e.Workflow != nil {
		workflow, held.profile = canon.MustMarshal(e.Workflow), e.Workflow
	}
	locations := e.Locations
	if locations == nil {
		locations = canon.Value("[]")
	}
	// The raw result mostly wraps the result, which is then kept once. The tail starts with a mark that says so.
	head, tail, wraps := bytes.Cut(e.Raw.OrNull(), e.Result.OrNull())
	if wraps {
		tail = append([]byte{'+'}, tail...)
	}
	buffer := scratch.Get().(*[]byte)
	defer scratch.Put(buffer)
	text := (*buffer)[:0]
	for _, part := range []canon.Value{e.Result.OrNull(), head, tail, canon.MustMarshal(e.Limitations), e.Coverage.OrNull(), locations, refusal, workflow} {
		text = append(binary.AppendUvarint(text, uint64(len(part))), part...)
	}
	size := len(text)
	text = append(text, make([]byte, snappy.MaxEncodedLen(size))...)
	held.packed, *buffer = append([]byte(nil), snappy.Encode(text[size:], text[:size])...), text
	return held
}

// exchange unpacks the entry. Nothing in it can fail, since newEntry made the bytes.
func (held *entry) exchange() *transcript.Exchange {
	e := &transcript.Exchange{Question: held.Question}
	var tail, limitations, refusal, workflow canon.Value
	text, _ := snappy.Decode(nil, held.packed)
	for _, part := range []*canon.Value{&e.Result, &e.Raw, &tail, &limitations, &e.Coverage, &e.Locations, &refusal, &workflow} {
		size, n := binary.Uvarint(text)
		text = text[n:]
		*part, text = text[:size:size], text[size:]
	}
	if len(e.Raw) == 0 && len(tail) == 1 {
		e.Raw = e.Result
	} else if len(tail) > 0 {
		e.Raw = slices.Concat(e.Raw, e.Result, tail[1:])
	}
	_ = limitations.Decode(&e.Limitations)
	_ = refusal.Decode(&e.Err)
	_ = workflow.Decode(&e.Workflow)
	return e
}

// size is about the length of the entry's line in a transcript.
func (held *entry) size() int {
	size, _ := snappy.DecodedLen(held.packed)
	return size
}

func about(e *transcript.Exchange) string {
	if e.Operation == ops.ResolveCallTargets && e.Result.Get("procedure").IsString() {
		return e.Result.Get("procedure").Text()
	}
	return cmp.Or(e.Parameters.Get("procedure").Text(), e.Parameters.Get("address").Text())
}

// holds reports whether two entries are the same answer under the same profile.
func (e *entry) holds(other *entry) bool {
	return e.header.Profile.Digest == other.header.Profile.Digest && bytes.Equal(e.packed, other.packed)
}

// cacheable reports whether a snapshot could hold the entry.
func (e *entry) cacheable() bool {
	ok, _ := e.header.Traits.Cacheable(e.Operation, e.Parameters)
	return ok && !e.refused && e.State == transcript.Unedited
}
