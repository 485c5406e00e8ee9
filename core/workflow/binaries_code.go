package workflow

import (
	"context"
	"fmt"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/plumbing/linediff"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/plumbing/progress"
)

// The values of [FunctionChange.DiffOf].
const (
	OfPseudocode = "pseudocode"
	OfAssembly   = "assembly"
)

const alignedNames = "In a diff, the new code has the old code's generated names, so an address in such a name is the old build's. A name that ends in _new has no counterpart."

// differ writes the diffs of one comparison.
type differ struct {
	*match.Comparison
	runs       [2]*run
	decompiles bool
}

// addDiffs gives the first of the changes the diffs of their rows, and returns the limitations that this brings.
func addDiffs(ctx context.Context, c *match.Comparison, builds [2]Build, rows []match.Row, changes []FunctionChange) ([]string, error) {
	older, newer := builds[0].Upstream, builds[1].Upstream
	d := differ{c, [2]*run{newRun(older), newRun(newer)}, older.Profile.Provider.ID == newer.Profile.Provider.ID &&
		older.Traits.Refusal(ops.ProcedurePseudoCode) == "" && newer.Traits.Refusal(ops.ProcedurePseudoCode) == ""}
	done := progress.Count(ctx, "comparing", len(rows))
	err := parallel.Calls(ctx, len(rows), func(ctx context.Context, i int) (err error) {
		defer done()
		changes[i].Diff, changes[i].DiffOf, err = d.diff(ctx, rows[i])
		return err
	})
	limitations := []string{alignedNames}
	if older.Profile.Provider.ID != newer.Profile.Provider.ID {
		limitations = append(limitations, result.NotePrefix+"The builds are open with different providers, whose pseudocode cannot be compared, so the diffs are of assembly.")
	}
	for _, r := range d.runs {
		for n := range r.notes {
			if n.operation == ops.CompareBinaries || evidence.IsDamage(n.text) {
				limitations = append(limitations, n.text)
			}
		}
	}
	return limitations, err
}

// diff falls back on the instructions where there is no pseudocode, or it does not show the change.
func (d differ) diff(ctx context.Context, row match.Row) (hunks, of string, err error) {
	if row.Status == match.Unchanged {
		return "", "", nil
	}
	var texts [2]string
	builds, functions := [2]*match.Build{d.Old, d.New}, [2]int{row.Old, row.New}
	if d.decompiles {
		var readable [2]bool
		group, ctx := errgroup.WithContext(ctx)
		for i, function := range functions {
			if readable[i] = function < 0; !readable[i] {
				group.Go(func() (err error) {
					texts[i], err = d.runs[i].pseudocodeAt(ctx, builds[i].Functions[function].Address)
					readable[i] = texts[i] != ""
					return err
				})
			}
		}
		if err := group.Wait(); err != nil {
			return "", "", err
		}
		if readable[0] && readable[1] {
			if hunks = d.hunks(row, texts); hunks != "" {
				return hunks, OfPseudocode, nil
			}
		}
	}
	for i, function := range functions {
		if function >= 0 {
			texts[i] = builds[i].Listing(function)
		}
	}
	return d.hunks(row, texts), OfAssembly, nil
}

func (d differ) hunks(row match.Row, texts [2]string) string {
	before, after := strings.Trim(texts[0], "\n"), strings.Trim(texts[1], "\n")
	switch lines := strings.Count(before+after, "\n") + 1; row.Status {
	case match.Added:
		return fmt.Sprintf("@@ -0,0 +1,%d @@\n+%s\n", lines, strings.ReplaceAll(after, "\n", "\n+"))
	case match.Removed:
		return fmt.Sprintf("@@ -1,%d +0,0 @@\n-%s\n", lines, strings.ReplaceAll(before, "\n", "\n-"))
	default:
		oldValues, newValues := d.InitialValues(row)
		return linediff.Hunks(before+oldValues, d.Align(row, before, after)+newValues)
	}
}

// pseudocodeAt returns "" if the provider has no function that starts at the address, or cannot decompile it.
func (r *run) pseudocodeAt(ctx context.Context, address uint64) (string, error) {
	entry := result.FormatAddress(address)
	found, err := r.entryOf(ctx, entry)
	if _, err := embed(err); err != nil || found != entry {
		return "", err
	}
	text, failure, err := r.pseudocodeOf(ctx, entry)
	if failure != nil && failure.Code == fault.ExecutionFailure {
		r.keepNotes(ops.CompareBinaries, result.NotePrefix+"The function at "+entry+" could not be decompiled, so its diff is of assembly.")
	}
	return strings.ReplaceAll(text, "\r\n", "\n"), err
}
