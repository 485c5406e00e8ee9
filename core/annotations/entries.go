package annotations

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/annotations/cdecl"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
)

// Declares is the kind of an Entry that comes from a declaration.
const Declares Kind = "declaration"

// Entry is one step in applying a set. An engine that is given only the entries cannot depend on anything that the digest leaves out.
type Entry struct {
	ID       string `json:"id"` // a Key as text, or a declaration's name
	Kind     Kind   `json:"kind"`
	Address  string `json:"address,omitzero"`
	Variable string `json:"variable,omitzero"`
	// An entry has one of these three.
	Value       string             `json:"value,omitzero"`
	Type        *cdecl.Type        `json:"type,omitzero"`
	Declaration *cdecl.Declaration `json:"declaration,omitzero"`

	line int
}

// Entries returns the meaning of the set, for an engine: the declarations by name, and then the facts by address.
func (s *Set) Entries() []Entry {
	entries := s.meaning()
	for i := range entries {
		switch e := &entries[i]; e.Kind { // each was checked when it entered the set
		case Signature:
			e.Type, _ = cdecl.ParsePrototype(e.Value)
		case Type:
			e.Type, _ = cdecl.ParseType(e.Value)
		}
		if e := &entries[i]; e.Type != nil || e.Declaration != nil {
			e.Value = ""
		}
	}
	return entries
}

// meaning returns the entries with any C as text, spelled in one way.
func (s *Set) meaning() []Entry {
	entries := make([]Entry, 0, s.Len())
	for _, d := range s.Declarations() {
		entries = append(entries, Entry{ID: d.Name, Kind: Declares, Value: cdecl.Normalized(d.Text), Declaration: &d.parsed, line: d.Line})
	}
	for _, fact := range s.Facts() {
		switch fact.Kind {
		case Signature:
			if key := (Key{Address: fact.Address, Kind: Name}); s.Get(key) == "" && s.NameAt(fact.Address) != "" {
				entries = append(entries, Fact{key, s.NameAt(fact.Address), fact.Origin}.entry())
			}
			before, _, after, _ := cdecl.SplitPrototype(fact.Value)
			fact.Value = cdecl.Normalized(before + " f " + after)
		case Type:
			fact.Value = cdecl.Normalized(fact.Value)
		}
		entries = append(entries, fact.entry())
	}
	return entries
}

func (f Fact) entry() Entry {
	return Entry{ID: f.String(), Kind: f.Kind, Address: f.Address.String(), Variable: f.Variable, Value: f.Value, line: f.Line}
}

// MaxValueBytes is the length of the longest name, type or comment.
const MaxValueBytes = 64 << 10

const maxNameLength = 2000 // as in Ghidra

// Check returns why no engine could apply the fact, or nil.
func (f Fact) Check() (err error) {
	switch {
	case !slices.Contains(kinds, f.Kind):
		return fmt.Errorf("%.40q is not one of name, signature, parameters, type, comment, inline-comment and variable", f.Kind)
	case f.Variable != "" && f.Kind != Name && f.Kind != Type:
		return fmt.Errorf("a variable has a name and a type, but no %s", f.Kind)
	case f.Value == "":
		return fmt.Errorf("the %s is missing", f.Kind)
	case len(f.Value) > MaxValueBytes:
		return fmt.Errorf("the %s is longer than the limit of %d KiB", f.Kind, MaxValueBytes>>10)
	case !utf8.ValidString(f.Value) || strings.ContainsRune(f.Value, 0):
		return errors.New("names and comments cannot hold NUL, or bytes that are not UTF-8")
	case f.Kind == Name && strings.ContainsFunc(f.Value, func(r rune) bool { return r == ' ' || unicode.IsControl(r) }):
		return fmt.Errorf("the name %.80q holds a space or a control character, which no name can", f.Value)
	case f.Kind == Name && utf8.RuneCountInString(f.Value) > maxNameLength:
		return fmt.Errorf("the name is longer than the limit of %d characters", maxNameLength)
	case f.Kind == Signature:
		_, err = cdecl.ParsePrototype(f.Value)
	case f.Kind == Type:
		_, err = cdecl.ParseType(f.Value)
	}
	if err != nil {
		return fmt.Errorf("the %s %.80q cannot be read: %w", f.Kind, f.Value, err)
	}
	return nil
}

// parameter is the profile parameter that holds a set's digest.
const parameter = "annotations"

// contract versions how entries are applied. A change to that must move it.
const contract = "v1:"

// Profile returns the profile of answers that are given under the set. For the empty set that is the plain one.
func (s *Set) Profile(plain profile.Profile) profile.Profile {
	if s.Len() == 0 {
		return plain
	}
	return profile.New(plain.Provider, plain.Parameters.With(parameter, canon.Quote(contract+s.Digest())))
}

// DigestIn returns the digest of the annotations that a profile is under, or "" for a plain one.
func DigestIn(p profile.Profile) string {
	value := p.Parameters.Get(parameter).Text()
	return value[strings.IndexByte(value, ':')+1:] // after the contract, which may be an older one
}

// Plain returns a profile without its annotations.
func Plain(p profile.Profile) profile.Profile {
	if p.Parameters.Get(parameter) == nil {
		return p
	}
	return profile.New(p.Provider, p.Parameters.With(parameter, nil))
}
