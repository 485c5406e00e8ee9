package infer

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// The methods here return a printed address, or "" if the recording does not decide it.

// address reads a text that can only be an address.
func (f *Facts) address(text string) string {
	address, err := result.ParseAddress(text)
	if err != nil || strings.Contains(text, "%") {
		return ""
	}
	if address.Space != "" && slices.ContainsFunc(f.segments(), func(s result.Segment) bool {
		return s.AddressSpace == address.Space && strings.HasPrefix(s.Start, "0x")
	}) {
		address.Space = ""
	}
	return address.String()
}

// function returns the entry of the function that a procedure parameter stands for.
func (f *Facts) function(text string) string {
	if entry := f.spellings().functions[text]; entry != "" {
		return entry
	}
	address := f.place(text, true)
	if address == "" {
		return ""
	}
	// An address that is in no known body can still be spelled as it was recorded.
	if entry, _ := f.holder(address); entry != "" || !result.IsExplicitAddress(text) {
		return entry
	}
	return address
}

// symbol returns the address that the parameter of xrefs stands for.
func (f *Facts) symbol(text string) string {
	if address := f.spellings().symbols[text]; address != "" {
		return address
	}
	return f.place(text, false)
}

// place resolves an explicit address, then a name, then bare hex.
func (f *Facts) place(text string, isFunction bool) string {
	if result.IsExplicitAddress(text) {
		return f.address(text)
	}
	if f.names() == nil || f.procedures() == nil {
		return f.generated(text)
	}
	if matches := f.matches(text); matches != nil {
		return f.named(text, matches, isFunction)
	}
	// The providers differ in whether a number or a respelling comes first.
	number, respelled := f.address(text), f.respelled(text)
	switch {
	case number != "" && f.segmentAt(number) != nil && f.matches("_"+text) == nil:
		return number
	case number == "" && respelled != "":
		return f.named(respelled, f.matches(respelled), isFunction)
	}
	return ""
}

// generated resolves a name such as FUN_00105000, which no other function has, if the function there is known to have it.
func (f *Facts) generated(name string) string {
	offset, ok := lookup.GeneratedAddress(name)
	entry := result.FormatAddress(offset)
	if !ok || !strings.HasPrefix(name, "FUN_") {
		return ""
	}
	if row := f.procedureAt(entry); row != nil && row.Value == name && !row.Procedure.Thunk {
		return entry
	}
	if id, _ := f.identityAt(entry); id.Name == name && !id.Classification.Thunk {
		return entry
	}
	return ""
}

// askedInside returns the parameters of the questions near one, which give a function by an address that may not be its entry.
func (f *Facts) askedInside(operation string, parameters canon.Value) (asked []canon.Value) {
	if parameters.Get("procedure") == nil {
		return nil
	}
	lines, err := f.recording.Near(transcript.Question{State: f.state, Operation: operation, Parameters: parameters})
	f.note(err)
	for _, l := range lines {
		address, err := result.ParseAddress(l.Parameters.Get("procedure").Text())
		if _, isEntry := slices.BinarySearchFunc(f.entries(), address, result.Address.Compare); l.State == f.state && l.Operation == operation && err == nil && !isEntry {
			asked = append(asked, l.Parameters)
		}
	}
	return asked
}

// spellings are what the questions that were recorded in another spelling than the plain one tell.
type spellings struct {
	asked              map[string][]canon.Value // the parameters, by operation
	functions, symbols map[string]string        // the address that the provider gave for a text
}

func (f *Facts) readSpellings() spellings {
	s := spellings{map[string][]canon.Value{}, map[string]string{}, map[string]string{}}
	for _, q := range f.recording.Spelled() {
		if q.State != f.state || f.recording.Traits.Mutates(q.Operation) {
			continue
		}
		e := f.find(q.Operation, q.Parameters)
		if e == nil {
			continue
		}
		s.asked[q.Operation] = append(s.asked[q.Operation], q.Parameters)
		if entry, text := identityIn(e).Address, q.Parameters.Get("procedure").Text(); entry != "" && text != "" {
			s.functions[text] = entry
		} else if q.Operation == ops.FindUses {
			s.symbols[q.Parameters.Get("address").Text()] = e.Result.Get("address").Text()
		}
	}
	return s
}
