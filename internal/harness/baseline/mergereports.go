package baseline

import (
	"bufio"
	"cmp"
	"fmt"
	"iter"
	"maps"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/transform"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// MergeReports joins the JSON reports of every shard of a run into the report of the whole run.
func MergeReports(paths []string) (*report.Report, error) {
	byIndex, shards := map[int]string{}, []*report.Report(nil)
	for _, path := range paths {
		r, err := readReport(path)
		if err != nil {
			return nil, err
		}
		if r.Shard = cmp.Or(r.Shard, &report.Shard{Index: 1, Count: 1}); r.Shard.Index < 1 || r.Shard.Index > r.Shard.Count {
			return nil, cannotMerge("%s calls itself shard %d of %d.", path, r.Shard.Index, r.Shard.Count)
		}
		shards = append(shards, r)
		switch first := shards[0]; {
		case r.Command != first.Command || r.Shard.Count != first.Shard.Count:
			return nil, cannotMerge("%s is %s, and %s is %s.", paths[0], describeShard(first), path, describeShard(r))
		case byIndex[r.Shard.Index] != "":
			return nil, cannotMerge("%s and %s are both %s.", byIndex[r.Shard.Index], path, describeShard(r))
		case r.Shard.Plan != first.Shard.Plan:
			return nil, cannotMerge("%s and %s are shards of different runs: their baselines, scripts, filters or rules differ.", paths[0], path)
		}
		byIndex[r.Shard.Index] = path
	}
	if count := shards[0].Shard.Count; len(shards) < count {
		var missing []string
		for i := 1; i <= count && len(missing) < 20; i++ {
			if byIndex[i] == "" {
				missing = append(missing, fmt.Sprint(i, "/", count))
			}
		}
		return nil, cannotMerge("%d of the %d shards have no report: %s.", count-len(shards), count, strings.Join(missing, ", "))
	}
	slices.SortFunc(shards, func(a, b *report.Report) int { return a.Shard.Index - b.Shard.Index })
	return joinShards(shards), nil
}

func describeShard(r *report.Report) string {
	if r.Shard.Count == 1 {
		return fmt.Sprintf("the whole of a `%.20s`", r.Command)
	}
	return fmt.Sprintf("shard %d/%d of a `%.20s`", r.Shard.Index, r.Shard.Count, r.Command)
}

func cannotMerge(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, "Cannot merge the reports: "+format, args...).Remedy("Give one JSON report for each shard of one run.")
}

func readReport(path string) (*report.Report, error) {
	file, err := os.Open(path) // not userfile.Open, whose limit a large report may pass
	if err != nil {
		return nil, fault.File("read the report", path, err)
	}
	defer file.Close()
	r, err := report.ReadJSON(bufio.NewReaderSize(transform.NewReader(file, userfile.ToUTF8()), 64<<10))
	if err != nil {
		return nil, fault.New(fault.InvalidRequest, "%s is not a whole JSON report of rea-conform: %w.", path, err).Remedy("Write each shard's report with --json FILE.")
	}
	return r, nil
}

func joinShards(shards []*report.Report) *report.Report {
	whole := &report.Report{Command: shards[0].Command, Subject: shards[0].Subject}
	pieces := map[string][]*report.Binary{}
	for _, r := range shards {
		whole.Profiles, whole.Cases = append(whole.Profiles, r.Profiles...), append(whole.Cases, r.Cases...)
		whole.Unrecorded = slices.Compact(slices.Sorted(slices.Values(append(whole.Unrecorded, r.Unrecorded...))))
		for _, b := range r.Binaries {
			pieces[b.Name] = append(pieces[b.Name], b)
		}
		for _, note := range r.Notes {
			if !strings.HasPrefix(note, unusedRule) || !slices.ContainsFunc(shards, func(other *report.Report) bool { return !slices.Contains(other.Notes, note) }) {
				whole.Notes = append(whole.Notes, note)
			}
		}
	}
	if len(shards) > 1 {
		slices.SortStableFunc(whole.Cases, func(a, b report.Case) int { return cmp.Or(cmp.Compare(a.Group, b.Group), cmp.Compare(a.Name, b.Name)) })
	}
	for _, name := range slices.Sorted(maps.Keys(pieces)) {
		whole.Binaries = append(whole.Binaries, joinPieces(pieces[name]))
	}
	arrange(whole)
	return whole
}

// joinPieces puts together a binary that was split by function, with its cases in the order of a transcript.
func joinPieces(pieces []*report.Binary) *report.Binary {
	if len(pieces) == 1 {
		return pieces[0]
	}
	type cursor struct {
		report.Case
		next func() (report.Case, bool)
	}
	whole := &report.Binary{Name: pieces[0].Name, Target: pieces[0].Target}
	var functions []report.Function
	var cursors []*cursor
	for _, piece := range pieces {
		whole.OldFunctions, whole.NewFunctions = max(whole.OldFunctions, piece.OldFunctions), max(whole.NewFunctions, piece.NewFunctions)
		functions = append(functions, piece.Functions()...)
		next, stop := iter.Pull(piece.Cases())
		defer stop()
		if first, ok := next(); ok {
			cursors = append(cursors, &cursor{first, next})
		}
	}
	question := func(c *cursor) transcript.Question {
		return transcript.Question{State: transcript.State(c.After), Operation: c.Operation, Parameters: c.Parameters}
	}
	reasons := map[string]bool{} // each piece of a missing binary gives the same error
	for len(cursors) > 0 {
		least := slices.MinFunc(cursors, func(a, b *cursor) int { return question(a).Compare(question(b)) })
		if least.Verdict != report.Broken || !reasons[least.Reason] {
			whole.Add(least.Case)
		}
		if least.Verdict == report.Broken {
			reasons[least.Reason] = true
		}
		var more bool
		if least.Case, more = least.next(); !more {
			cursors = slices.DeleteFunc(cursors, func(c *cursor) bool { return c == least })
		}
	}
	whole.Finish(functions)
	return whole
}
