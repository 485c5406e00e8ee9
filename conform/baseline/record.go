package baseline

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// maxPlainBytes is about the size of the largest transcript that is left as text.
// Nobody reads a longer one's diff, and git hosts refuse files of 100 MB.
const maxPlainBytes = 4 << 20

// RecordOptions say what Record sweeps, and how.
type RecordOptions struct {
	// Provider must keep nothing between analyses.
	Provider session.Provider
	Targets  []target.Target
	Selection
	// Jobs is how many binaries are analysed at once; at least one is.
	Jobs int
	// Overwrite lets the sweep replace answers that differ, which only Accept does otherwise.
	Overwrite bool
	Progress  Progress
}

// Recorded says what a sweep of one target gave.
type Recorded struct {
	Binary    string `json:"binary"`
	File      string `json:"file"`
	Profile   string `json:"profile"`
	Functions int    `json:"functions"`
	Answers   int    `json:"answers"`
	// Failures counts the answers that are failures of the engine, such as a decompiler error.
	Failures int `json:"failures"`
	// Resumed counts the answers that came from an interrupted sweep.
	Resumed int `json:"resumed"`
}

// Record sweeps each target into a transcript in dir, which it creates if need be.
// If it is interrupted, the same call goes on from where it stopped.
func Record(ctx context.Context, dir string, options RecordOptions) ([]Recorded, error) {
	f := folder{dir: filepath.Clean(dir)}
	if err := f.locked(func() error { return nil }); err != nil {
		return nil, err
	}
	var targets []target.Target
	for _, t := range options.Targets {
		if !slices.ContainsFunc(targets, func(other target.Target) bool { return other.Identity == t.Identity }) {
			targets = append(targets, t)
		}
	}
	recorded, errs := make([]Recorded, len(targets)), make([]error, len(targets))
	var group errgroup.Group
	group.SetLimit(max(1, options.Jobs))
	for i, t := range targets {
		group.Go(func() error {
			if errs[i] = ctx.Err(); errs[i] == nil {
				recorded[i], errs[i] = f.record(ctx, t, options)
			}
			if errs[i] != nil {
				errs[i] = fmt.Errorf("%s: %w", cmp.Or(recorded[i].Binary, t.Name()), errs[i])
			}
			return nil
		})
	}
	_ = group.Wait()
	recorded = slices.DeleteFunc(recorded, func(r Recorded) bool { return r.File == "" })
	if err := errors.Join(errs...); err != nil {
		return recorded, err
	}
	for _, t := range targets {
		errs = append(errs, os.RemoveAll(f.journalFolder(t, options.Selection)))
	}
	if len(recorded) == 0 {
		return nil, errNothingSelected
	}
	return recorded, errors.Join(errs...)
}

var errNothingSelected = errors.New("no function matches the filter and the shard")

func (f folder) record(ctx context.Context, t target.Target, options RecordOptions) (r Recorded, err error) {
	v, err := startInterview(options.Provider, t, nil)
	if err != nil {
		return r, err
	}
	r.Binary, r.Profile = v.answers.label(), v.answers.header.Profile.Digest
	v.say = options.Progress.about(r.Binary)
	defer v.say("")
	functions, err := f.sweep(ctx, v, options, &r)
	if err = cmp.Or(err, v.close()); err != nil || len(functions) == 0 && !options.takes(result.Row{}) {
		return r, err
	}
	r.Functions, r.Answers = len(functions), len(v.answers.entries)
	for _, e := range v.answers.entries {
		if e.refused && e.exchange().Err.Code != fault.InvalidRequest {
			r.Failures++
		}
	}
	v.say("saving")
	err = f.locked(func() (err error) {
		r.File, err = f.merge(ctx, v.answers, options)
		return err
	})
	return r, err
}

func (f folder) sweep(ctx context.Context, v *interview, options RecordOptions, r *Recorded) (functions []result.Row, err error) {
	h := v.answers.header
	if !options.Overwrite { // before the analysis, which may be long
		if _, err := f.holding(h.Target, h.Profile.Digest); err != nil {
			return nil, err
		}
	}
	stop, err := v.keepJournal(ctx, f.journalFolder(v.target, options.Selection), options.Function)
	if err != nil {
		return nil, fault.File("keep the sweep's journal in", f.work(), err)
	}
	defer func() { err = cmp.Or(err, stop()) }()
	r.Resumed = len(v.answers.entries)
	if err := v.begin(ctx); err != nil {
		return nil, err
	}
	if reason := v.skipped[listFunctions.Key()]; reason != "" {
		return nil, fmt.Errorf("the functions cannot be listed: %s", reason)
	}
	if options.takes(result.Row{}) {
		if err := v.sweepBinary(ctx); err != nil {
			return nil, err
		}
	}
	functions = options.among(v.answers.inventory().rows)
	return functions, v.sweepFunctions(ctx, functions)
}

// holding returns the files with answers about a target. Given a digest, they must all be under it.
func (f folder) holding(id target.Identity, digest string) (files []string, err error) {
	paths, err := f.transcripts()
	for _, path := range paths {
		var headers []*transcript.Header
		for _, err := range transcript.Entries([]string{path}, func(h *transcript.Header) bool {
			if h.Target == id {
				headers = append(headers, h)
			}
			return false
		}) {
			return nil, err
		}
		for _, h := range headers {
			if digest != "" && h.Profile.Digest != digest {
				return nil, wouldReplace("%s holds its answers under another profile, %s.", path, h.Profile.Short())
			}
		}
		if headers != nil {
			files = append(files, path)
		}
	}
	return files, err
}

func wouldReplace(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).Remedy("Review the change with `rea-conform check` and `accept`, or replace the answers with --overwrite.")
}

// merge adds a sweep to what the baseline holds about its target, and returns its file.
func (f folder) merge(ctx context.Context, swept *sheet, options RecordOptions) (string, error) {
	files, err := f.holding(swept.header.Target, "")
	if err != nil {
		return "", err
	}
	b := book{}
	for _, file := range files {
		if _, err := b.read(ctx, file, nil); err != nil {
			return "", err
		}
	}
	held := b.sheet(swept.header)
	list := held.inventory()
	for _, old := range held.sorted() {
		switch fresh := swept.find(old.Question); {
		case fresh != nil && fresh.holds(old):
			if old.header.Derived != "" { // if the sweep is real, so is the answer
				old.header = fresh.header
			}
		case options.Overwrite && (fresh != nil || old.header.Profile.Digest != swept.header.Profile.Digest || options.takes(list.function(old))):
			delete(held.entries, old.Key())
		case fresh != nil:
			return "", wouldReplace("%s holds another answer to %s.", old.files[0], old.Question)
		}
	}
	file, added := f.fileFor(swept, options.Selection, files), false
	for _, fresh := range swept.entries {
		if held.find(fresh.Question) == nil {
			fresh.files, added = []string{file}, true
			held.put(fresh)
		}
	}
	if !added && !slices.Contains(files, file) {
		file = held.find(listFunctions).files[0]
	}
	if list := held.find(listFunctions); !slices.Contains(list.files, file) { // so that each shard's file names its functions
		list.files = append(list.files, file)
	}
	if !slices.Contains(files, file) {
		if _, err := os.Lstat(file); err == nil {
			return "", fault.New(fault.InvalidRequest, "%s exists, and holds no answers about this binary.", file).Remedy("Move it away.")
		}
		files = append(files, file)
	}
	if err := f.stage(ctx, b, files); err != nil {
		return "", err
	}
	return file, f.decide()
}

// fileFor names a sweep's transcript: the one of that name among existing, or a new one that suits its size.
func (f folder) fileFor(swept *sheet, part Selection, existing []string) string {
	name := strings.Map(func(r rune) rune {
		if r < 0x80 && (r == '.' || r == '-' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9') {
			return r
		}
		return '_'
	}, swept.header.Binary)
	stem := filepath.Join(f.dir, strings.TrimLeft(fmt.Sprintf("%.80s-%s", name, stemOf(swept.header.Target, part)), ".-"))
	size := 0
	for _, e := range swept.entries {
		size += e.size()
	}
	if slices.Contains(existing, stem+compressedSuffix) || size > maxPlainBytes && !slices.Contains(existing, stem+plainSuffix) {
		return stem + compressedSuffix
	}
	return stem + plainSuffix
}

func stemOf(id target.Identity, part Selection) string {
	stem := strings.TrimSuffix(id.SHA256[:12]+"-"+variant(id), "-")
	if part.Shards > 1 {
		stem += fmt.Sprintf(".%d-of-%d", part.Shard, part.Shards)
	}
	return stem
}
