package baseline

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/harness/rules"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// comparison is the two sides of one target.
type comparison struct {
	label         string
	before, after *side
	rules         rules.Rules
}

func (c *comparison) header() *transcript.Header { return cmp.Or(c.before.header, c.after.header) }

// Answers are judged, and then let go, in batches of at most this size.
const (
	batchBytes = 8 << 20
	batchPairs = 4096
)

// run walks both sides in the order of a transcript. Judge is called on all processors, and leaves
// the verdict empty for a pair that is no case. Then visit, unless it is nil, sees the cases in order.
func (c *comparison) run(ctx context.Context, judge func(*pair), visit func(*pair) error) (*outcome, error) {
	o := newOutcome(c)
	differing := map[string]result.Row{}
	var batch [][2]*transcript.Line
	size := 0
	flush := func() error {
		pairs := make([]*pair, len(batch))
		// Large answers stand side by side, so a stride shares them out among the workers.
		const stride = 16
		_ = parallel.Each(stride, func(_ *struct{}, first int) error {
			for i := first; i < len(batch); i += stride {
				pairs[i] = c.pair(batch[i][0], batch[i][1])
				judge(pairs[i])
			}
			return nil
		})
		batch, size = nil, 0
		for _, p := range pairs {
			if p.Verdict == "" {
				continue
			}
			if o.add(p, c.rules); p.differs() && p.Function != "" {
				differing[p.Function] = p.function()
			}
			if visit != nil {
				if err := visit(p); err != nil {
					return err
				}
			}
		}
		return cmp.Or(c.before.err(), c.after.err(), ctx.Err())
	}
	for old, fresh := range join(c.before.answers, c.after.answers) {
		batch, size = append(batch, [2]*transcript.Line{old, fresh}), size+cmp.Or(old, fresh).Size()
		if size >= batchBytes || len(batch) == batchPairs {
			if err := flush(); err != nil {
				return nil, err
			}
		}
	}
	if err := flush(); err != nil {
		return nil, err
	}
	var functions []report.Function
	for _, key := range slices.Sorted(maps.Keys(differing)) {
		functions = append(functions, describe(differing[key], c.before, c.after))
	}
	o.binary.Finish(functions)
	c.before.shrink()
	c.after.shrink()
	return o, cmp.Or(c.before.err(), c.after.err())
}

func (p *pair) differs() bool { return p.Verdict.Fails() || p.Verdict == report.Added }
