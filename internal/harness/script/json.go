package script

import (
	"crypto/sha256"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/gowebpki/jcs"
	"github.com/sebdah/goldie/v2"

	"github.com/rea-conform/rea/core/canon"
)

func (s *state) document(file string) canon.Value {
	value, err := canon.Parse([]byte(s.ReadFile(file)))
	if err != nil {
		s.Fatalf("%s is not JSON: %v", file, err)
	}
	return value
}

var fileAndPath = regexp.MustCompile(`^@([^:]+)(?::(\..*))?$`)

// value reads a VALUE: a literal, or @FILE, or @FILE:PATH.
func (s *state) value(word string) canon.Value {
	if match := fileAndPath.FindStringSubmatch(word); match != nil {
		return s.present(s.find(match[1], match[2]), word)
	}
	return literal(word)
}

func (s *state) find(file, path string) canon.Value {
	found, err := lookup(s.document(file), path)
	s.Check(err)
	return found
}

func (s *state) present(v canon.Value, path string) canon.Value {
	if v == nil {
		s.Fatalf("there is nothing at %s", path)
	}
	return v
}

// withFile puts stdout before arguments that start with a path.
func withFile(args []string) []string {
	if strings.HasPrefix(args[0], ".") {
		return append([]string{"stdout"}, args...)
	}
	return args
}

// json asserts something of the value at a path. Except under exists, an absent
// value fails even when negated, so that a misspelt path cannot pass.
func (s *state) json(args []string) {
	args = withFile(args)
	var holds bool
	var shown string
	switch got := s.find(args[0], args[1]); {
	case len(args) == 3 && args[2] == "exists":
		holds, shown = got != nil, got.String()
	case len(args) == 4:
		holds, shown = s.compare(s.present(got, args[1]), args[2], args[3])
	default:
		s.Fatalf("usage: json [FILE] PATH exists, or json [FILE] PATH TEST VALUE")
	}
	if claim := strings.Join(args[1:], " "); holds && s.negated {
		s.Fatalf("it should not hold that %s", claim)
	} else if !holds && !s.negated {
		s.Fatalf("it does not hold that %s\n%s", claim, shown)
	}
}

func (s *state) compare(got canon.Value, test, word string) (holds bool, shown string) {
	shown = fmt.Sprintf("It is %.2000s", got)
	switch {
	case test == "is":
		want := s.value(word)
		if got.Equal(want) || s.negated {
			return got.Equal(want), ""
		}
		return false, difference(want, got)
	case test == "under":
		return len(got) < s.number(word), fmt.Sprintf("It is %d bytes.", len(got))
	case test == "matches":
		pattern, err := regexp.Compile("(?m)" + word)
		s.Check(err)
		return pattern.MatchString(plain(got)), shown
	case test != "has" && test != "length":
		s.Fatalf("there is no test %s", test)
	case !got.IsArray():
		s.Fatalf("%s needs an array. %s", test, shown)
	case test == "has":
		return slices.ContainsFunc(got.Elements(), s.value(word).Equal), shown
	}
	return len(got.Elements()) == s.number(word), fmt.Sprintf("It has %d elements.", len(got.Elements()))
}

// plain is a string's own text, and the JSON of anything else.
func plain(v canon.Value) string {
	if v.IsString() {
		return v.Text()
	}
	return v.String()
}

func difference(want, got canon.Value) string {
	return goldie.Diff(goldie.ClassicDiff, string(got.Indent()), string(want.Indent()))
}

// replaySentence is spelled out here, so that the engine's constant cannot change unnoticed.
const replaySentence = "Loaded from a local REA analysis snapshot; this call did not re-run the provider."

// replayed asserts that the last answer came from a cache.
func (s *state) replayed([]string) {
	limitations := s.present(s.find("stdout", ".limitations"), ".limitations").Elements()
	switch at := slices.IndexFunc(limitations, canon.Quote(replaySentence).Equal); {
	case s.negated && at >= 0:
		s.Fatalf("the answer is a replay, but should have come from the provider")
	case !s.negated && at < 0:
		s.Fatalf("the answer lacks the replay sentence, but should have come from the cache")
	case !s.negated && at != len(limitations)-1:
		s.Fatalf("the replay sentence must be the last limitation, and appear once")
	}
}

func (s *state) let(args []string) {
	source := withFile(args[1:])
	if len(source) != 2 {
		s.Fatalf("usage: let NAME [FILE] PATH")
	}
	s.Setenv(args[0], plain(s.present(s.find(source[0], source[1]), source[1])))
}

func (s *state) edit(args []string) { s.write(args[0], s.edited(s.document(args[0]), args[1:])) }

func (s *state) edited(v canon.Value, pairs []string) canon.Value {
	for pair := range slices.Chunk(pairs, 2) {
		if len(pair) != 2 {
			s.Fatalf("the path %s has no value", pair[0])
		}
		v = s.replaced(v, pair[0], s.value(pair[1]))
	}
	return v
}

func (s *state) unset(args []string) {
	v := s.document(args[0])
	for _, path := range args[1:] {
		v = s.replaced(v, path, nil)
	}
	s.write(args[0], v)
}

func (s *state) replaced(v canon.Value, path string, value canon.Value) canon.Value {
	v, err := replace(v, path, value)
	if err != nil {
		s.Fatalf("%s: %v", path, err)
	}
	return v
}

func (s *state) expand(args []string) {
	s.write(args[1], []byte(os.Expand(s.ReadFile(args[0]), s.Getenv)))
}

// jcs and sha256 build an id with none of the engine's code.
func (s *state) jcs(args []string) {
	canonical, err := jcs.Transform([]byte(s.ReadFile(args[0])))
	s.Check(err)
	s.write(args[0], canonical)
}

func (s *state) sha256(args []string) {
	s.Setenv(args[0], fmt.Sprintf("%x", sha256.Sum256([]byte(s.ReadFile(args[1])))))
}
