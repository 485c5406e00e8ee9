// Package rules reads the file that lists fields to ignore and known differences.
package rules

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/harness/compare"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// FileName is the name of the file beside a baseline's transcripts.
const FileName = "conform-rules.json"

// Version is the newest version of the format that this release reads.
const Version = 1

// Rules is the content of the file. The zero value has none.
type Rules struct {
	Version int    `json:"version"`
	Ignore  []Rule `json:"ignore"`
	Known   []Rule `json:"known"`
}

// Rule selects differences. An empty member selects all.
type Rule struct {
	Binary    string `json:"binary"`   // a file name, or eight or more digits of a SHA-256
	Function  string `json:"function"` // a name or an entry address
	Operation string `json:"operation"`
	// Field is spelled as in a report, and covers all that is inside it.
	Field string `json:"field"`
	// Verdict is what a known difference is: changed or unstable.
	Verdict report.Verdict `json:"verdict"`
	Reason  string         `json:"reason"`
}

// Subject is what a question is about.
type Subject struct {
	Binary, SHA256    string
	Function, Address string
	Operation         string
}

// Read returns the rules in a file. For a missing one the error is fs.ErrNotExist.
func Read(path string) (Rules, error) {
	text, err := userfile.ReadText(path)
	if err != nil {
		return Rules{}, fault.File("read the rules file", path, err)
	}
	r, err := parse(text)
	if err != nil {
		return Rules{}, fault.New(fault.InvalidRequest, "%s is not a valid rules file: %w.", path, err)
	}
	return r, nil
}

func parse(text []byte) (r Rules, err error) {
	value, err := canon.Parse(text)
	if err != nil {
		return r, err
	}
	// The version comes first, since a later one may have members that are unknown here.
	if value.Get("version").Decode(&r.Version) != nil || r.Version < 1 {
		return r, fmt.Errorf(`it must be an object with "version": %d`, Version)
	} else if r.Version > Version {
		return r, fmt.Errorf("it has version %d, and this release reads up to version %d; upgrade rea-conform", r.Version, Version)
	}
	if err := json.Unmarshal(value, &r, json.RejectUnknownMembers(true)); err != nil {
		if wrong, ok := errors.AsType[*json.SemanticError](err); ok {
			return r, fmt.Errorf("the member %.80q is unknown or of the wrong type", wrong.JSONPointer)
		}
		return r, err
	}
	for i, rule := range r.Ignore {
		if err := rule.check(false); err != nil {
			return r, fmt.Errorf("ignore[%d]: %w", i, err)
		}
	}
	for i, rule := range r.Known {
		if err := rule.check(true); err != nil {
			return r, fmt.Errorf("known[%d]: %w", i, err)
		}
	}
	return r, nil
}

var fieldRoots = []string{"result", "limitations", "relationship_coverage", "locations", "raw", "error"}

func (r Rule) check(known bool) error {
	_, isOperation := ops.Find(r.Operation)
	switch {
	case r.Operation != "" && !isOperation:
		return fmt.Errorf("%.80q is not an operation", r.Operation)
	case r.Field != "" && !slices.ContainsFunc(fieldRoots, func(root string) bool { return within(r.Field, root) }):
		return fmt.Errorf("the field %.80q must start with one of %s", r.Field, strings.Join(fieldRoots, ", "))
	case strings.Count(r.Field, "[") != strings.Count(r.Field, "[]"):
		return fmt.Errorf("the field %.80q must have [] in place of each index", r.Field)
	case !known && (r.Field == "" || r.Verdict != ""):
		return errors.New("it needs a field, and takes no verdict")
	case !known:
		return nil
	case r.Verdict != report.Changed && r.Verdict != report.Unstable:
		return errors.New(`its verdict must be "changed" or "unstable"`)
	case strings.TrimSpace(r.Reason) == "":
		return errors.New("it needs a reason")
	case r.Function+r.Operation+r.Field == "":
		return errors.New("it needs a function, an operation or a field")
	}
	return nil
}

// Ignored returns the fields to leave out when answers about the subject are compared.
func (r Rules) Ignored(s Subject) compare.Ignore {
	var fields []string
	for _, rule := range r.Ignore {
		if rule.selects(s) {
			fields = append(fields, rule.Field)
		}
	}
	if fields == nil {
		return nil
	}
	return func(field string) bool { return slices.Contains(fields, field) }
}

// Excuse returns the indexes of the known differences that account for all of
// a case, or nil. An answer that is known to be unstable may agree with itself
// by chance, so such a rule also covers changed and drifted.
func (r Rules) Excuse(s Subject, c report.Case) []int {
	covering := func(field string) int {
		return slices.IndexFunc(r.Known, func(rule Rule) bool {
			fits := rule.Verdict == c.Verdict || rule.Verdict == report.Unstable && (c.Verdict == report.Changed || c.Verdict == report.Drifted)
			return fits && rule.selects(s) && (rule.Field == "" || within(field, rule.Field))
		})
	}
	var used []int
	for _, d := range c.Differences {
		if d.Kind != report.Prose {
			used = append(used, covering(d.Field))
		}
	}
	if used == nil {
		used = []int{covering("")}
	}
	if slices.Contains(used, -1) {
		return nil
	}
	slices.Sort(used)
	return slices.Compact(used)
}

func (r Rule) selects(s Subject) bool {
	const shortestDigest = 8
	return (r.Binary == "" || r.Binary == s.Binary || len(r.Binary) >= shortestDigest && strings.HasPrefix(s.SHA256, r.Binary)) &&
		(r.Function == "" || r.Function == s.Function || r.Function == s.Address) &&
		(r.Operation == "" || r.Operation == s.Operation)
}

func within(field, outer string) bool {
	rest, ok := strings.CutPrefix(field, outer)
	return ok && (rest == "" || rest[0] == '.' || rest[0] == '[')
}
