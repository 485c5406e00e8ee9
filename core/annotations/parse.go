package annotations

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/rea-conform/rea/core/annotations/cdecl"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

// Version is the version of the file format that this rea writes.
const Version = 1

const (
	formatWord   = "rea-annotations"
	targetWord   = "target"
	variableWord = "variable"
)

// LineError is a fault in one line of a text.
type LineError = cdecl.LineError

// Subject is the binary that a file states. Only the digest is required.
type Subject struct{ SHA256, Architecture, EntryPoint string }

// SubjectOf returns what a file about the target states.
func SubjectOf(id target.Identity) Subject { return Subject{id.SHA256, id.Architecture, id.EntryPoint} }

func (s Subject) String() string {
	return strings.TrimSpace(target.DigestPrefix + s.SHA256 + " " + s.Architecture + " " + s.EntryPoint)
}

// fits reports whether nothing that both state differs.
func (s Subject) fits(other Subject) bool {
	agree := func(a, b string) bool { return a == b || a == "" || b == "" }
	return agree(s.SHA256, other.SHA256) && agree(s.Architecture, other.Architecture) && agree(s.EntryPoint, other.EntryPoint)
}

// parser holds what has been read so far.
type parser struct {
	set       *Set
	subject   Subject
	versioned bool
	remarks   []string
}

// Parse reads the text of a file. Its errors are of type *LineError. A text without entries needs no header.
func Parse(text string) (*Set, Subject, error) {
	p := parser{set: &Set{}}
	text = strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text)
	for line := 1; text != ""; line++ {
		text = strings.TrimLeft(text, " \t")
		length, err := p.entry(text, line)
		if err == nil && !utf8.ValidString(text[:length]) {
			err = errors.New("the text is not UTF-8; save the file in that encoding")
		}
		if _, placed := errors.AsType[*LineError](err); placed {
			return nil, Subject{}, err
		} else if err != nil {
			return nil, Subject{}, &LineError{Line: line, Err: err}
		}
		line += strings.Count(text[:length], "\n")
		var ended bool
		if text, ended = strings.CutPrefix(text[length:], "\n"); !ended {
			line-- // another declaration follows on it
		}
	}
	p.set.closing = p.remarks
	if err := p.set.settle(); err != nil {
		return nil, Subject{}, err
	}
	return p.set, p.subject, nil
}

// entry reads what text begins with, and returns its length.
func (p *parser) entry(text string, number int) (length int, err error) {
	line, _, _ := strings.Cut(text, "\n")
	length, line = len(line), strings.TrimRight(line, " \t")
	word, rest := cutWord(line)
	switch {
	case line == "", word == "#" && result.IsExplicitAddress(rest): // a heading, which is written afresh
	case line[0] == '#', strings.HasPrefix(line, "//"):
		p.remarks = append(p.remarks, line)
	case slices.Contains([]string{"<<<<<<<", "|||||||", "=======", ">>>>>>>"}, word):
		err = errors.New("a merge left this marker; delete the marker lines to keep both sides")
	case word == formatWord:
		if p.versioned = true; rest != strconv.Itoa(Version) {
			err = fmt.Errorf("the format has version %.20q, and this rea reads version %d; use a newer rea", rest, Version)
		}
		p.set.opening, p.remarks = append(p.set.opening, p.remarks...), nil
	case !p.versioned:
		err = fmt.Errorf("an annotations file begins with \"%s %d\", not %.40q", formatWord, Version, line)
	case word == targetWord:
		err = p.target(rest)
	case p.subject.SHA256 == "":
		err = errors.New(`the line "target sha256:…" must come before the entries`)
	case cdecl.StartsDeclaration(line):
		parsed, bad := cdecl.ReadDeclaration(text, number)
		if bad != nil {
			return 0, bad
		}
		d := newDeclaration(parsed)
		d.remarks, p.remarks, length = p.remarks, nil, len(d.Text)
		p.set.declarations = append(p.set.declarations, d)
	default:
		var fact Fact
		fact, err = parseFact(word, rest)
		fact.Origin, p.remarks = Origin{number, p.remarks}, nil
		p.set.facts = append(p.set.facts, fact)
	}
	return length, err
}

func cutWord(line string) (word, rest string) {
	if end := strings.IndexAny(line, " \t"); end >= 0 {
		return line[:end], strings.TrimLeft(line[end:], " \t")
	}
	return line, ""
}

func (p *parser) target(text string) error {
	var s Subject
	digest, rest := cutWord(text)
	s.SHA256 = strings.TrimPrefix(strings.ToLower(digest), target.DigestPrefix)
	s.Architecture, s.EntryPoint = cutWord(rest)
	switch {
	case !canon.IsDigest(s.SHA256):
		return errors.New("the target is sha256: and the 64 hex digits of the binary's SHA-256")
	case p.subject != Subject{} && p.subject != s:
		return errors.New("a file is about one target, and this is a second")
	}
	p.subject = s
	return nil
}

func parseFact(address, rest string) (fact Fact, err error) {
	if fact.Address, err = result.ParseAddress(address); err != nil || !result.IsExplicitAddress(address) {
		return fact, fmt.Errorf("%.40q cannot begin an entry: give an address such as 0x401000, a C declaration, or # for a remark", address)
	}
	kind, rest := cutWord(rest)
	if kind == variableWord {
		fact.Variable, rest = cutWord(rest)
		kind, rest = cutWord(rest)
	}
	if fact.Kind, fact.Value = Kind(kind), rest; strings.HasPrefix(rest, `"`) {
		if fact.Value, err = strconv.Unquote(rest); err != nil {
			return fact, errors.New(`text that begins with a quote must end with one, and have \" for each inside it`)
		}
	}
	return fact, fact.Check()
}

// settle sorts the entries, and joins those that say the same, as both sides of a merge may.
func (s *Set) settle() error {
	slices.SortStableFunc(s.facts, func(a, b Fact) int { return a.compare(b.Key) })
	facts := s.facts[:0]
	for _, fact := range s.facts {
		if len(facts) == 0 || facts[len(facts)-1].Key != fact.Key {
			facts = append(facts, fact)
		} else if first := &facts[len(facts)-1]; first.Value == fact.Value {
			first.remarks = append(first.remarks, fact.remarks...)
		} else {
			return &LineError{Line: fact.Line, Err: fmt.Errorf("line %d gives %s another value; keep one of the two", first.Line, fact.Key)}
		}
	}
	s.facts = facts

	var declarations []Declaration
	owner := map[string]int{}
	for _, forward := range []bool{false, true} { // a definition stands in for a forward declaration
		for _, d := range s.declarations {
			if d.parsed.Forward() != forward {
				continue
			}
			taken := slices.IndexFunc(d.names, func(name string) bool { _, taken := owner[name]; return taken })
			if taken < 0 {
				for _, name := range d.names {
					owner[name] = len(declarations)
				}
				declarations = append(declarations, d)
			} else if first := &declarations[owner[d.names[taken]]]; forward || cdecl.Normalized(first.Text) == cdecl.Normalized(d.Text) {
				first.remarks = append(first.remarks, d.remarks...)
			} else {
				return &LineError{Line: d.Line, Err: fmt.Errorf("line %d declares %.60s in another way; keep one of the two", first.Line, d.names[taken])}
			}
		}
	}
	slices.SortFunc(declarations, byName)
	s.declarations = declarations
	return nil
}
