package baseline

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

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
			if err == nil && found.Exchange != nil && ctx.Err() == nil {
				a.answers.put(newEntry(h, found.Exchange))
			}
		}
	}
	file, err := os.CreateTemp(dir, prefix+"*"+plainSuffix)
	if err != nil {
		return nil, err
	}
	writer := transcript.NewWriter(file)
	writer.Header(h)
	a.onAnswer = func(e *transcript.Exchange) error {
		writer.Exchange(e)
		return flush(writer)
	}
	return func() error { return errors.Join(writer.Flush(), file.Close()) }, nil
}
