package baseline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/builtin"
)

// plan is one shard's share of the targets.
type plan struct {
	parts map[target.Identity]Selection
	// everyShare describes the shares of all shards, so that they can be seen to agree.
	everyShare []string
}

func (p plan) has(id target.Identity) bool {
	_, found := p.parts[id]
	return found
}

func (p plan) shard(options CheckOptions) *report.Shard {
	if options.Shards == 0 {
		return nil
	}
	return &report.Shard{Index: options.Shard, Count: options.Shards, Plan: canon.Hash([]any{p.everyShare, fmt.Sprint(options.Function), options.Rules})}
}

// share gives each target to one shard, the heaviest first and each to the shard that has the least so far.
// It depends on nothing but the targets and their weights, so every machine comes to the same plan.
func share(weights map[target.Identity]int64, whole Selection) plan {
	type job struct {
		id             target.Identity
		weight, pieces int64
	}
	shards, total, pieces := int64(max(whole.Shards, 1)), int64(0), int64(0)
	var jobs []*job
	for _, id := range slices.SortedFunc(maps.Keys(weights), compareTargets) {
		jobs = append(jobs, &job{id: id, weight: max(weights[id], 1)})
		total += max(weights[id], 1)
	}
	for _, j := range jobs {
		// Each piece repeats the analysis, so a target may be a quarter of a share too heavy before it is split.
		// That is ⌈shares − ¼⌉, in whole numbers because processors round differently.
		j.pieces = max((4*j.weight*shards+3*total-1)/(4*total), 1)
		pieces += j.pieces
	}
	heavierPieces := func(a, b *job) int { return cmp.Compare(b.weight/b.pieces, a.weight/a.pieces) }
	for ; pieces < shards && len(jobs) > 0; pieces++ { // no shard stands idle
		slices.MinFunc(jobs, heavierPieces).pieces++
	}
	slices.SortStableFunc(jobs, heavierPieces)
	p := plan{parts: map[target.Identity]Selection{}}
	loads, order := make([]int64, shards), make([]int, shards)
	for i := range order {
		order[i] = i
	}
	for _, j := range jobs {
		slices.SortFunc(order, func(a, b int) int { return cmp.Or(cmp.Compare(loads[a], loads[b]), a-b) })
		p.everyShare = append(p.everyShare, fmt.Sprint(j.id, order[:j.pieces]))
		for piece, shard := range order[:j.pieces] {
			if loads[shard] += max(j.weight/j.pieces, 1); shard+1 == max(whole.Shard, 1) {
				p.parts[j.id] = Selection{Function: whole.Function, Shard: piece + 1, Shards: int(j.pieces)}
			}
		}
	}
	return p
}

// Starting an engine takes about as long as analysing this much of a binary, which gives this much text.
const (
	startInBinaryBytes = 32 << 10
	startInAnswerBytes = 16 << 20
)

func startWeight(providerID string, bytes int64) int64 {
	if providerID == builtin.ID { // it has no engine
		return 0
	}
	return bytes
}

// planRecord weighs a target by its size.
func planRecord(options RecordOptions) plan {
	weights := map[target.Identity]int64{}
	for _, t := range options.Targets {
		weights[t.Identity] = t.Size + startWeight(options.Provider.Describe().Provider.ID, startInBinaryBytes)
	}
	return share(weights, options.Selection)
}

// planCheck weighs a target by the size of its answers, so a shard needs no binary but its own.
func planCheck(ctx context.Context, targets []*listing, whole Selection) (plan, error) {
	weights, holders := map[target.Identity]int64{}, map[string][]target.Identity{}
	for _, l := range targets {
		weights[l.Identity] = startWeight(l.header.Profile.Provider.ID, startInAnswerBytes)
		for _, file := range l.files {
			holders[file] = append(holders[file], l.Identity)
		}
	}
	for file, ids := range holders {
		if whole.Shards < 2 || len(targets) < 2 {
			break
		}
		size, err := textSize(ctx, file)
		if err != nil {
			return plan{}, err
		}
		for _, id := range ids {
			weights[id] += size / int64(len(ids))
		}
	}
	return share(weights, whole), nil
}

// textSize is the same for a file that git checked out with CRLF.
func textSize(ctx context.Context, file string) (int64, error) {
	if strings.HasSuffix(file, plainSuffix) { // far quicker than parsing it
		text, err := userfile.ReadText(file)
		if err != nil {
			return 0, fault.File("read the baseline", file, err)
		}
		return int64(len(text) - bytes.Count(text, []byte("\r"))), nil
	}
	archive := newArchive()
	defer archive.Close()
	err := archive.Read(ctx, []string{file}, nil)
	return archive.Size(), err
}
