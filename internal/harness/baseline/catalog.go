package baseline

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// scope is a target under one set of annotations, or under none. Within it a question has one answer.
type scope struct {
	target.Identity
	annotations string // their digest
}

func scopeOf(h *transcript.Header) scope { return scope{h.Target, annotations.DigestIn(h.Profile)} }

// catalog says which files of a baseline hold which scope, so that one at a time can be read.
type catalog map[scope]*listing

type listing struct {
	scope
	header *transcript.Header // the first
	files  []string
	label  string // unique within the catalog
}

// catalog reads only headers. A folder without transcripts may hold captures, bundles or snapshot files.
func (f folder) catalog(ctx context.Context) (catalog, error) {
	paths, err := f.transcripts()
	if err != nil {
		return nil, err
	}
	if len(paths) == 0 {
		paths = []string{f.dir}
	}
	c := catalog{}
	for _, path := range paths {
		headers, err := headersIn(ctx, path)
		if err != nil {
			return nil, err
		} else if headers == nil {
			return nil, holdsNoAnswers(path)
		}
		for _, h := range headers {
			id := scopeOf(h)
			if c[id] == nil {
				c[id] = &listing{scope: id, header: h}
			}
			c[id].files = slices.Compact(append(c[id].files, path))
		}
	}
	return c, nil
}

func holdsNoAnswers(path string) error {
	return fault.New(fault.IntegrityMismatch, "%s holds no answers.", path).Remedy("Restore it, or make a baseline with `rea-conform record`.")
}

func headersIn(ctx context.Context, path string) (headers []*transcript.Header, err error) {
	var archive transcript.Archive
	defer archive.Close()
	err = archive.Read(ctx, []string{path}, func(h *transcript.Header) bool {
		headers = append(headers, h)
		return false
	})
	return headers, cmp.Or(err, ctx.Err())
}

// read returns no answers for a scope that the catalog lacks.
func (c catalog) read(ctx context.Context, id scope) (*answers, error) {
	return readAnswers(ctx, id, cmp.Or(c[id], &listing{}).files)
}

// sorted labels the targets, with the digest where two share a name, and returns them in the order of a report.
func (c catalog) sorted() []*listing {
	uses := map[string]int{}
	for _, l := range c {
		uses[labelOf(l.header)]++
	}
	for id, l := range c {
		if l.label = labelOf(l.header); uses[l.label] > 1 {
			l.label += fmt.Sprintf(" %.8s", id.SHA256)
		}
	}
	return slices.SortedFunc(maps.Values(c), func(a, b *listing) int {
		return cmp.Or(cmp.Compare(a.label, b.label), compareTargets(a.Identity, b.Identity), cmp.Compare(a.annotations, b.annotations))
	})
}

func compareTargets(a, b target.Identity) int {
	return bytes.Compare(canon.MustMarshal(a), canon.MustMarshal(b))
}

// labelOf names a target in a report.
func labelOf(h *transcript.Header) string {
	name := cmp.Or(h.Binary, fmt.Sprintf("%s%.12s", target.DigestPrefix, h.Target.SHA256))
	if v := variant(h.Target); v != "" {
		name += " (" + v + ")"
	}
	if digest := annotations.DigestIn(h.Profile); digest != "" {
		name += fmt.Sprintf(" (annotations %.8s)", digest)
	}
	return name
}

// variant tells apart the targets that one file can give.
func variant(id target.Identity) string {
	switch id.Format {
	case target.MachOUniversal:
		return id.Architecture
	case target.Raw:
		return id.Architecture + "-" + id.EntryPoint
	}
	return ""
}
