package baseline

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/version"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

func (f folder) journalFolder(t target.Target, part Selection) string {
	return f.work("sweep-" + stemOf(t.Identity, part))
}

// keepJournal takes over the answers that an interrupted sweep left in dir, and
// writes each new one there as it comes. Each attempt has a file of its own, so
// a torn last line costs one answer.
func (a *asker) keepJournal(ctx context.Context, dir string, filter *regexp.Regexp) (stop func() error, err error) {
	// Two installations can share a profile and still differ, so their answers are never mixed.
	h := a.answers.header
	prefix := canon.MustMarshal([]any{h, a.provider.Describe().Checks, version.String(), fmt.Sprint(filter)}).Digest()[:16] + "-"
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	attempts, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	for _, attempt := range attempts {
		if !strings.HasPrefix(attempt.Name(), prefix) {
			continue
		}
		for found, err := range transcript.Entries([]string{filepath.Join(dir, attempt.Name())}, nil) {
			if err == nil && found.Exchange != nil && ctx.Err() == nil && a.answers.find(found.Exchange.Question) == nil {
				if _, err := a.keep(found.Exchange); err != nil {
					return nil, err
				}
			}
		}
	}
	j := &journal{dir: dir, prefix: prefix, header: h}
	a.onAnswer = j.write
	return j.closeFile, j.openFile()
}

// journal is compressed, since the sweep of a large binary gives many gigabytes of text.
type journal struct {
	dir, prefix string
	header      *transcript.Header

	file       *os.File
	compressor *zstd.Encoder
	writer     *transcript.Writer
	size       int
}

// maxJournalBytes of text go in one file, which is well within what a reader takes. It is a variable so that tests can be small.
var maxJournalBytes = 1 << 30

func (j *journal) openFile() (err error) {
	if j.file, err = os.CreateTemp(j.dir, j.prefix+"*"+compressedSuffix); err != nil {
		return err
	}
	j.compressor, _ = zstd.NewWriter(j.file, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithWindowSize(1<<20)) // the options are valid
	j.writer, j.size = transcript.NewWriter(j.compressor), 0
	j.writer.Header(j.header)
	return nil
}

func (j *journal) write(e *transcript.Exchange, size int) error {
	if j.size > maxJournalBytes {
		if err := cmp.Or(j.closeFile(), j.openFile()); err != nil {
			return err
		}
	}
	j.size += size
	j.writer.Exchange(e)
	return cmp.Or(j.writer.Flush(), j.compressor.Flush())
}

func (j *journal) closeFile() error {
	return cmp.Or(j.writer.Flush(), j.compressor.Close(), j.file.Close())
}
