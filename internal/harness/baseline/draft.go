package baseline

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"github.com/klauspost/compress/s2"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// acceptable gathers what Accept needs to know about one target.
type acceptable struct {
	label   string
	answers *answers
	cases   bytes.Buffer
	packer  *s2.Writer // nil until there is a case
}

func newAcceptable(label string, h *transcript.Header) *acceptable {
	return &acceptable{label: label, answers: newAnswers(h)}
}

func (a *acceptable) close() { _ = a.answers.close() }

func (a *acceptable) add(p *pair) error {
	moved := p.before != nil && (p.before.Header.Profile.Digest != p.now.Profile.Digest || !p.sameDigest())
	if !moved && (p.Verdict == report.Same || p.Verdict == report.Skipped) {
		return nil
	}
	if a.packer == nil {
		a.packer = s2.NewWriter(&a.cases, s2.WriterConcurrency(1))
	}
	q := p.question
	c := checkedCase{q.State, q.Operation, q.Parameters, p.subject.Function, p.subject.Address, p.Verdict, p.Known != "", moved, p.after == nil}
	if _, err := a.packer.Write(append(canon.MustMarshal(c), '\n')); err != nil || p.after == nil {
		return err
	}
	return a.answers.add(p.after)
}

// draft is a lastCheck in the making. A check goes on if it cannot be saved, and finish then says why.
type draft struct {
	folder folder
	name   string // that its folder will have

	mu      sync.Mutex
	last    lastCheck
	failure error
}

// draftCheck first forgets the earlier checks, since one that does not finish must not leave another
// to be accepted. It spares the other shards of the same check.
func (f folder) draftCheck(part Selection, state map[string]string) *draft {
	d := &draft{folder: f, name: f.checkPrefix(), failure: errNotTranscripts}
	d.last = lastCheck{Version: lastCheckVersion, Shard: max(part.Shard, 1), Shards: max(part.Shards, 1), States: []map[string]string{state}, Providers: map[string]string{}}
	suffix := fmt.Sprintf("-of-%d", part.Shards)
	if part.Shards > 1 {
		d.name += fmt.Sprintf("-%d%s", part.Shard, suffix)
	}
	if !f.canAccept() {
		return d
	}
	d.failure = f.locked(func() (err error) {
		for _, dir := range f.checks() {
			name, _, _ := strings.Cut(filepath.Base(dir), draftMark)
			other, unread := f.readCheck(dir)
			if name != d.name && strings.HasSuffix(name, suffix) && (errors.Is(unread, fs.ErrNotExist) || other.saw(state)) {
				continue
			}
			if err := errors.Join(os.RemoveAll(filepath.Join(dir, verdictsName)), os.RemoveAll(dir)); err != nil {
				return err
			}
		}
		d.last.dir, err = os.MkdirTemp(f.work(), d.name+draftMark)
		return err
	})
	return d
}

func (d *draft) noteBroken(label string, damaged bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.last.Broken = append(d.last.Broken, label); damaged {
		d.last.Damaged = append(d.last.Damaged, label)
	}
}

func (d *draft) save(ctx context.Context, a *acceptable) {
	d.mu.Lock()
	defer d.mu.Unlock()
	h := a.answers.header
	d.last.Providers[h.Profile.Provider.ID] = h.Profile.Provider.Version
	if d.failure != nil || a.packer == nil {
		return
	}
	d.last.Targets = append(d.last.Targets, checkedTarget{h.Target, a.label})
	err := cmp.Or(a.packer.Close(), os.WriteFile(d.last.file(h.Target, casesSuffix), a.cases.Bytes(), 0o600))
	if err = cmp.Or(err, writeTranscript(ctx, d.last.file(h.Target, compressedSuffix), a.answers.archive)); err != nil {
		d.failure = fault.File("write to the baseline's folder", d.folder.dir, err)
	}
}

// finish makes the draft the last check.
func (d *draft) finish() error {
	if d.failure != nil {
		return d.failure
	}
	return d.folder.locked(func() error {
		if err := cmp.Or(d.last.save(), os.RemoveAll(d.folder.work(d.name))); err != nil {
			return err
		}
		return os.Rename(d.last.dir, d.folder.work(d.name))
	})
}

func (d *draft) discard() {
	if d.last.dir != "" {
		_ = os.RemoveAll(d.last.dir)
	}
}
