package annotations

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/rea-conform/rea/core/annotations/cdecl"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/result"
)

// Kind says what a fact states. The file spells it the same way.
type Kind string

// The kinds of fact. A variable has only Name and Type.
const (
	Name      Kind = "name"
	Signature Kind = "signature" // a C prototype
	// Parameters says where a function without a signature takes its parameters, which annotating one of them fixes.
	Parameters    Kind = "parameters"
	Type          Kind = "type"
	Comment       Kind = "comment"
	InlineComment Kind = "inline-comment"
)

// kinds is in the order of the file.
var kinds = []Kind{Name, Signature, Parameters, Type, Comment, InlineComment}

// Key says what a fact is about. A set holds one value for each.
type Key struct {
	Address result.Address // for a variable, the entry of its function
	// Variable is empty, or says where a variable lives: param_1, local_18 on the stack, or
	// EAX:4@0x1c for a register that is first set that far from the entry.
	Variable string
	Kind     Kind
}

// String spells the key as the file does.
func (k Key) String() string {
	if k.Variable != "" {
		return k.Address.String() + " " + variableWord + " " + k.Variable + " " + string(k.Kind)
	}
	return k.Address.String() + " " + string(k.Kind)
}

// IsParameter reports whether the key is about a parameter.
func (k Key) IsParameter() bool { return strings.HasPrefix(k.Variable, "param_") }

func (k Key) compare(other Key) int {
	rank := func(k Key) int {
		if k.IsParameter() {
			return len(k.Variable) // so param_2 comes before param_10
		}
		return min(len(k.Variable), 1) << 16
	}
	if order := k.Address.Compare(other.Address); order != 0 {
		return order
	}
	return cmp.Or(cmp.Compare(rank(k), rank(other)), cmp.Compare(k.Variable, other.Variable),
		cmp.Compare(slices.Index(kinds, k.Kind), slices.Index(kinds, other.Kind)))
}

// Fact is one annotation of an address or a variable.
type Fact struct {
	Key
	Value string
	Origin
}

// Origin is where an entry stood in a file. It is no part of the entry's meaning.
type Origin struct {
	Line    int      // zero for an entry that an edit made
	remarks []string // the # lines above it
}

// Set is the annotations of one target. It is never changed, and nil is the empty set.
type Set struct {
	facts        []Fact        // by key
	declarations []Declaration // by name
	// The # lines above the header, and those that are above no entry.
	opening, closing []string

	hashed sync.Once
	digest string
}

// Facts returns the facts by address. Do not change the slice.
func (s *Set) Facts() []Fact {
	if s == nil {
		return nil
	}
	return s.facts
}

// Declarations returns the declarations by name. Do not change the slice.
func (s *Set) Declarations() []Declaration {
	if s == nil {
		return nil
	}
	return s.declarations
}

// Len counts the facts and the declarations.
func (s *Set) Len() int { return len(s.Facts()) + len(s.Declarations()) }

// At returns the facts about an address, with those of its variables.
func (s *Set) At(address result.Address) []Fact {
	facts := s.Facts()
	start, _ := slices.BinarySearchFunc(facts, address, func(f Fact, a result.Address) int { return f.Address.Compare(a) })
	end := start
	for end < len(facts) && facts[end].Address == address {
		end++
	}
	return facts[start:end:end]
}

// Get returns the value for a key, or "".
func (s *Set) Get(key Key) string {
	for _, fact := range s.At(key.Address) {
		if fact.Key == key {
			return fact.Value
		}
	}
	return ""
}

// NameAt returns the name that the set gives an address, or "". Without a name of its
// own, a function takes the one in its signature, unless that is made up like FUN_00101139.
func (s *Set) NameAt(address result.Address) string {
	if name := s.Get(Key{Address: address, Kind: Name}); name != "" {
		return name
	}
	_, name, _, _ := cdecl.SplitPrototype(s.Get(Key{Address: address, Kind: Signature}))
	if _, generated := lookup.GeneratedAddress(strings.TrimPrefix(name, "thunk_")); generated {
		return ""
	}
	return name
}

func (s *Set) clone() *Set {
	if s == nil {
		return &Set{}
	}
	return &Set{facts: s.facts, declarations: s.declarations, opening: s.opening, closing: slices.Clip(s.closing)}
}

// With returns the set with the facts in place of any for the same keys. An empty value removes one.
func (s *Set) With(facts ...Fact) (*Set, error) {
	if len(facts) == 0 {
		return s, nil
	}
	next, given := s.clone(), map[Key]Fact{}
	for _, fact := range facts {
		if fact.Value != "" {
			if err := fact.Check(); err != nil {
				return nil, err
			}
		}
		fact.Line = 0
		given[fact.Key] = fact
	}
	next.facts = make([]Fact, 0, len(s.Facts())+len(given))
	for _, old := range s.Facts() {
		switch fact, replaced := given[old.Key]; {
		case !replaced:
			next.facts = append(next.facts, old)
		case fact.Value == "":
			next.closing = append(next.closing, old.remarks...)
		default:
			fact.remarks = old.remarks
			given[old.Key] = fact
		}
	}
	next.facts = slices.DeleteFunc(slices.AppendSeq(next.facts, maps.Values(given)), func(f Fact) bool { return f.Value == "" })
	slices.SortFunc(next.facts, func(a, b Fact) int { return a.compare(b.Key) })
	return next, nil
}

// Declare returns the set with the declarations in place of any that declare the same names.
func (s *Set) Declare(declarations ...Declaration) *Set {
	next := s.clone()
	all := slices.Concat(s.Declarations(), declarations)
	owner := map[string]int{}
	for i, d := range all {
		for _, name := range d.names {
			if earlier, taken := owner[name]; taken && earlier != i && all[earlier].Text != "" {
				if d.parsed.Forward() {
					all[i].Text = ""
					break
				}
				all[i].remarks, all[earlier].Text = slices.Concat(all[earlier].remarks, all[i].remarks), ""
			}
			owner[name] = i
		}
		if i >= len(s.Declarations()) {
			all[i].Line = 0
		}
	}
	next.declarations = slices.DeleteFunc(all, func(d Declaration) bool { return d.Text == "" })
	slices.SortFunc(next.declarations, byName)
	return next
}

// Undeclare returns the set without the declaration of a name, such as "struct node" or "node", and whether it had one.
func (s *Set) Undeclare(name string) (*Set, bool) {
	i := slices.IndexFunc(s.Declarations(), func(d Declaration) bool { return slices.Contains(d.names, name) })
	if i < 0 {
		i = slices.IndexFunc(s.Declarations(), func(d Declaration) bool { return slices.Contains(d.TypeNames(), name) })
	}
	if i < 0 {
		return s, false
	}
	next := s.clone()
	next.closing = append(next.closing, s.declarations[i].remarks...)
	next.declarations = slices.Delete(slices.Clone(s.declarations), i, i+1)
	return next, true
}

// Digest stands for the set's meaning, whatever its layout, order and remarks. It is "" for the empty set.
func (s *Set) Digest() string {
	if s.Len() == 0 {
		return ""
	}
	s.hashed.Do(func() {
		hash := sha256.New()
		for _, entry := range s.meaning() {
			hash.Write(append(strconv.AppendQuoteToASCII([]byte(entry.ID+" "), entry.Value), '\n'))
		}
		s.digest = fmt.Sprintf("%x", hash.Sum(nil))
	})
	return s.digest
}
