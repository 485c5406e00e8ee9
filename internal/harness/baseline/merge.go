package baseline

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// maxPlainBytes is about the size of the largest transcript that is left as text.
// Nobody reads a longer one's diff, and git hosts refuse files of 100 MB.
const maxPlainBytes = 4 << 20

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
func (f folder) merge(ctx context.Context, swept *targetAnswers, options RecordOptions) (string, error) {
	files, err := f.holding(swept.header.Target, "")
	if err != nil {
		return "", err
	}
	b := answersByTarget{}
	for _, file := range files {
		if _, err := b.read(ctx, file, nil); err != nil {
			return "", err
		}
	}
	held := b.about(swept.header)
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
func (f folder) fileFor(swept *targetAnswers, part Selection, existing []string) string {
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
	stem = strings.NewReplacer(":", "_", "/", "_", " ", "_", ".", "_").Replace(stem) // a language's id has these
	if part.Shards > 1 {
		stem += fmt.Sprintf(".%d-of-%d", part.Shard, part.Shards)
	}
	return stem
}
