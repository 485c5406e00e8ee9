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
	"sync"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// maxPlainBytes is about the size of the largest transcript that is left as text.
// Nobody reads a longer one's diff, and git hosts refuse files of 100 MB.
const maxPlainBytes = 4 << 20

// holding returns the files with answers in a scope. Given a digest, they must all be under it.
func (f folder) holding(ctx context.Context, id scope, digest string) (files []string, err error) {
	paths, err := f.transcripts()
	for _, path := range paths {
		headers, err := f.headers.of(ctx, path)
		if err != nil {
			return nil, err
		}
		for _, h := range headers {
			if scopeOf(h) != id {
				continue
			} else if digest != "" && h.Profile.Digest != digest {
				return nil, wouldReplace("%s holds its answers under another profile, %s.", path, h.Profile.Short())
			}
			files = append(files, path)
		}
	}
	return slices.Compact(files), err
}

// headerCache spares a sweep of many binaries from reading every file for each of them.
type headerCache struct{ byPath sync.Map }

type cachedHeaders struct {
	file    os.FileInfo
	headers []*transcript.Header
}

func (cache *headerCache) of(ctx context.Context, path string) ([]*transcript.Header, error) {
	info, _ := os.Stat(path) // reading it gives the error
	if held, ok := cache.byPath.Load(path); ok && info != nil {
		if c := held.(cachedHeaders); os.SameFile(c.file, info) && c.file.Size() == info.Size() && c.file.ModTime().Equal(info.ModTime()) {
			return c.headers, nil
		}
	}
	headers, err := headersIn(ctx, path)
	if err == nil && info != nil {
		cache.byPath.Store(path, cachedHeaders{info, headers})
	}
	return headers, err
}

func wouldReplace(format string, args ...any) error {
	return fault.New(fault.InvalidRequest, format, args...).Remedy("Review the change with `rea-conform check` and `accept`, or replace the answers with --overwrite.")
}

// save adds a sweep to what the baseline holds about its target, and returns its file.
func (f folder) save(ctx context.Context, swept *answers, options RecordOptions) (file string, err error) {
	files, err := f.holding(ctx, scopeOf(swept.header), "")
	if err != nil {
		return "", err
	}
	file = f.fileFor(swept, options.Selection, files)
	if len(files) == 0 {
		if err = cmp.Or(isFree(file), os.Mkdir(f.work(stagedName), 0o777)); err == nil {
			err = writeTranscript(ctx, f.work(stagedName, filepath.Base(file)), swept.archive)
		}
	} else {
		file, err = f.stageAmong(ctx, swept, options, file, files)
	}
	if err != nil {
		return "", errors.Join(err, f.unstage())
	}
	return file, f.decide()
}

func isFree(file string) error {
	if _, err := os.Lstat(file); err == nil {
		return fault.New(fault.InvalidRequest, "%s exists, and holds no answers about this binary.", file).Remedy("Move it away.")
	}
	return nil
}

// stageAmong is for a target that some files hold answers about already. The new ones go in file.
func (f folder) stageAmong(ctx context.Context, swept *answers, options RecordOptions, file string, files []string) (string, error) {
	id := scopeOf(swept.header)
	held, err := readAnswers(ctx, id, files)
	if err != nil {
		return "", err
	}
	defer held.close()
	adds := false
	for old, fresh := range join(held, swept) {
		if fresh != nil && !holds(old, fresh) {
			if adds = true; old != nil && !options.Overwrite {
				return "", wouldReplace("%s holds another answer to %s.", old.Origin.Path, old.Question)
			}
		}
	}
	if !slices.Contains(files, file) {
		if !adds {
			file = files[0]
		} else if files = append(files, file); isFree(file) != nil {
			return "", isFree(file)
		}
	}
	list := held.inventory()
	edit := func(old *transcript.Line) *transcript.Line {
		if scopeOf(old.Header) != id {
			return old
		}
		switch fresh := swept.find(old.Question); {
		case holds(old, fresh):
			if old.Header.Derived != "" { // if the sweep is real, so is the answer
				return fresh
			}
		case options.Overwrite && (fresh != nil || old.Header.Profile.Digest != swept.header.Profile.Digest || options.takes(list.function(old.Question, held.about(old)))):
			return nil
		}
		return old
	}
	added := func(yield func(*transcript.Line) bool) {
		for old, fresh := range join(held, swept) {
			// Each shard's file names its functions.
			if fresh != nil && (!holds(old, fresh) || fresh.Compare(listFunctions) == 0) && !yield(fresh) {
				return
			}
		}
	}
	for _, each := range files {
		if each == file {
			_, err = f.stage(ctx, each, edit, added)
		} else {
			_, err = f.stage(ctx, each, edit)
		}
		if err != nil {
			return "", err
		}
	}
	return file, cmp.Or(held.err(), swept.err())
}

// fileFor names a sweep's transcript: the one of that name among existing, or a new one that suits its size.
func (f folder) fileFor(swept *answers, part Selection, existing []string) string {
	name := strings.Map(func(r rune) rune {
		if r < 0x80 && (r == '.' || r == '-' || 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9') {
			return r
		}
		return '_'
	}, swept.header.Binary)
	stem := filepath.Join(f.dir, strings.TrimLeft(fmt.Sprintf("%.80s-%s", name, stemOf(swept.header.Target, part)), ".-"))
	size := swept.archive.Size()
	if slices.Contains(existing, stem+compressedSuffix) || size > maxPlainBytes && !slices.Contains(existing, stem+plainSuffix) {
		return stem + compressedSuffix
	}
	return stem + plainSuffix
}

func stemOf(id target.Identity, part Selection) string {
	stem := strings.TrimSuffix(id.SHA256[:12]+"-"+variant(id), "-")
	stem = strings.NewReplacer(":", "_", "/", "_", " ", "_", ".", "_").Replace(stem) // a language's id has these
	if part.Shards > 1 {
		stem += fmt.Sprintf(".%d-of-%d", part.Shard, part.Shards)
	}
	return stem
}
