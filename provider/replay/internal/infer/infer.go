// Package infer answers the questions that a recording lacks, but decides: other
// spellings of a recorded question, and searches and filters over a recorded list.
//
// An answer must be the very one that the live provider gives, so each rule gives up
// unless the recorded facts leave only one outcome. No error is ever inferred.
package infer

import (
	"cmp"
	"slices"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// contract is how a provider resolves names and matches text.
type contract struct {
	ghidra bool // or else builtin
	// followsStubs means that the name of a linker's stub stands for what the stub leads to.
	followsStubs bool
}

// contracts are those whose rules are known, by the location_resolution of a profile.
// A new version belongs here once the tests against the live provider pass with it.
var contracts = map[string]contract{
	"address-then-one-thing-per-name-v4":           {ghidra: true, followsStubs: true},
	"explicit-address-exact-entry-symbol-first-v3": {ghidra: true},
	"address-then-one-thing-per-name-v3":           {followsStubs: true},
	"address-then-exact-name-v2":                   {},
}

// Facts are what one recording says about one state. They are safe for concurrent use.
type Facts struct {
	contract
	recording *transcript.Recording
	state     transcript.State

	names, procedures, texts func() *list
	segments                 func() []result.Segment
	entries                  func() []result.Address
	bodies                   func() bodies
	spellings                func() spellings

	mu     sync.Mutex
	broken error // from reading the recording, after which nothing is sure
}

// About returns the facts of a state, or nil if nothing may be inferred from the recording.
func About(r *transcript.Recording, state transcript.State) *Facts {
	c, known := contracts[r.Profile.Parameters.Get("location_resolution").Text()]
	// rea 6.7.0 names one of these contracts too. What it wrote has no traits.
	if !known || r.Derived != "" || r.Traits.SeveralDocuments || r.Assumed && !c.followsStubs {
		return nil
	}
	f := &Facts{contract: c, recording: r, state: state}
	listOf := func(operation string) func() *list {
		return sync.OnceValue(func() *list { return f.readList(operation) })
	}
	f.names, f.procedures, f.texts = listOf(ops.ListNames), listOf(ops.ListProcedures), listOf(ops.ListStrings)
	f.segments, f.entries = sync.OnceValue(f.readSegments), sync.OnceValue(f.readEntries)
	f.bodies, f.spellings = sync.OnceValue(f.readBodies), sync.OnceValue(f.readSpellings)
	return f
}

// Answer returns the answer to a read that is not recorded as it is asked, or nil if the recording does not decide it.
func (f *Facts) Answer(operation string, parameters canon.Value) (*evidence.Answer, error) {
	answer := f.answer(operation, parameters)
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.broken != nil {
		return nil, f.broken
	}
	return answer, nil
}

func (f *Facts) answer(operation string, parameters canon.Value) *evidence.Answer {
	op, _ := ops.Find(operation)
	parameters, ok := f.plain(op, parameters)
	if !ok {
		return nil
	}
	if e := f.find(operation, parameters); e != nil {
		return &e.Answer
	}
	for _, other := range slices.Concat(f.spellings().asked[operation], f.askedInside(operation, parameters)) {
		if same, ok := f.plain(op, other); ok && same.Equal(parameters) {
			if e := f.find(operation, other); e != nil {
				return &e.Answer
			}
		}
	}
	value, source := f.compute(operation, parameters)
	if value == nil {
		return nil
	}
	limitations, known := f.limitations(operation, source)
	if !known {
		return nil
	}
	return &evidence.Answer{Result: value, Raw: value, Limitations: limitations}
}

// plain returns the parameters with each place as its printed address, and without the document, of which there is only one.
func (f *Facts) plain(op ops.Operation, parameters canon.Value) (_ canon.Value, ok bool) {
	// The cursor of a byte search is a hash of its parameters as they were spelled.
	if ok = op.Name != "" && !op.Mutates && !op.Composed() && op.Name != ops.SearchBytes; !ok {
		return nil, false
	}
	return op.RewritePlaces(parameters.With("document", nil), func(param ops.Param, text string) string {
		var address string
		switch {
		case param.Place == ops.AddressOnly:
			address = f.address(text)
		case param.Name == "procedure":
			address = f.function(text)
		default:
			address = f.symbol(text)
		}
		ok = ok && address != ""
		return address
	}), ok
}

// find returns the recorded answer to exactly this question, or nil. An error may quote its question, so it tells nothing about another.
func (f *Facts) find(operation string, parameters canon.Value) *transcript.Exchange {
	e, err := f.recording.Find(transcript.Question{State: f.state, Operation: operation, Parameters: parameters})
	if f.note(err); e == nil || e.Err != nil || e.Damaged() {
		return nil
	}
	return e
}

func (f *Facts) note(err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.broken = cmp.Or(f.broken, err)
}

func with(name, text string) canon.Value { return canon.Join(canon.Object{name: canon.Quote(text)}) }
