package baseline

import (
	"cmp"
	"context"
	"maps"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/internal/harness/rules"
)

// Diff compares two baselines, transcripts, snapshot files or bundles.
func Diff(ctx context.Context, oldPath, newPath string, r rules.Rules) (*report.Report, error) {
	var sides [2]answersByTarget
	group, ctx := errgroup.WithContext(ctx)
	for i, path := range []string{oldPath, newPath} {
		group.Go(func() error {
			f, err := openFolder(path)
			if err == nil {
				sides[i], err = f.read(ctx)
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	either := maps.Clone(sides[1])
	maps.Copy(either, sides[0])
	labels := either.labels()
	var comparisons []*comparison
	for _, s := range either.sorted() {
		id := s.header.Target
		c := pairUp(labels[id], cmp.Or(sides[0][id], &targetAnswers{}), cmp.Or(sides[1][id], &targetAnswers{}))
		c.each(func(p *pair) {
			p.judge(r)
			if p.before != nil && p.after != nil { // the differences take their place in memory
				p.before.packed, p.after.packed = nil, nil
			}
		})
		comparisons = append(comparisons, c)
	}
	return summarise("diff", oldPath+" "+newPath, comparisons, r), nil
}
