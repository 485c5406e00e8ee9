package baseline

import (
	"cmp"
	"context"
	"maps"
	"regexp"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/harness/rules"
)

// DiffOptions say what Diff compares.
type DiffOptions struct {
	// Function, unless it is nil, must match a function's name or its entry address.
	Function *regexp.Regexp
	Rules    rules.Rules
}

// Diff compares two baselines, transcripts, snapshot files or bundles.
func Diff(ctx context.Context, oldPath, newPath string, options DiffOptions) (*report.Report, error) {
	paths := [2]string{oldPath, newPath}
	catalogs, err := both(func(i int) (catalog, error) {
		f, err := openFolder(paths[i])
		if err != nil {
			return nil, err
		}
		return f.catalog(ctx)
	})
	if err != nil {
		return nil, err
	}
	either := maps.Clone(catalogs[1])
	maps.Copy(either, catalogs[0])
	var outcomes []*outcome
	var sizes [2]int64
	for _, l := range either.sorted() {
		sides, err := both(func(i int) (*side, error) {
			s, err := catalogs[i].read(ctx, l.scope)
			if err != nil {
				return nil, err
			}
			sizes[i] += s.archive.Size()
			return newSide(s, nil), nil
		})
		var o *outcome
		if err == nil {
			c := comparison{label: l.label, before: sides[0], after: sides[1], rules: options.Rules}
			o, err = c.run(ctx, func(p *pair) {
				if (Selection{Function: options.Function}).takes(p.function()) {
					c.judge(p)
				}
			}, nil)
		}
		for _, s := range sides {
			if s != nil {
				err = cmp.Or(err, s.close())
			}
		}
		if err != nil {
			return nil, err
		}
		outcomes = append(outcomes, o)
	}
	for i, size := range sizes {
		if size == 0 {
			return nil, holdsNoAnswers(paths[i])
		}
	}
	r := summarise("diff", oldPath+" "+newPath, outcomes, options.Rules)
	if r.Len() == 0 {
		return nil, errNothingSelected
	}
	return r, nil
}

// both does a step for the old side and for the new at once.
func both[T any](step func(side int) (T, error)) (results [2]T, err error) {
	var group errgroup.Group
	for i := range results {
		group.Go(func() (err error) {
			results[i], err = step(i)
			return err
		})
	}
	err = group.Wait()
	return results, err
}
