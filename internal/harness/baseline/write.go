package baseline

import (
	"cmp"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// writeTranscript writes entries in the one order that transcripts have, or an empty file for none.
func writeTranscript(ctx context.Context, path string, entries []*entry) error {
	sections := map[*transcript.Header]string{}
	for _, e := range entries {
		if h := e.header; sections[h] == "" {
			sections[h] = h.SortKey()
		}
	}
	slices.SortFunc(entries, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(sections[a.header], sections[b.header]), a.Compare(b.Question))
	})
	_, err := atomicfile.Write(path, true, func(w io.Writer) (err error) {
		if len(entries) == 0 {
			return nil
		}
		if strings.HasSuffix(path, compressedSuffix) {
			// One goroutine, so that the bytes do not depend on the machine.
			compressor, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedBetterCompression))
			defer func() { err = errors.Join(err, compressor.Close()) }()
			w = compressor
		}
		writer, section := transcript.NewCountedWriter(w, len(entries)), ""
		for _, e := range entries {
			if err := ctx.Err(); err != nil {
				return err
			}
			if sections[e.header] != section {
				section = sections[e.header]
				writer.Header(e.header)
			}
			writer.Exchange(e.exchange())
		}
		return flush(writer)
	})
	return err
}

// flush gives the remedy for a transcript that has grown too large.
func flush(writer *transcript.Writer) error {
	err := writer.Flush()
	if errors.Is(err, userfile.ErrTooLarge) {
		return fault.New(fault.ResourceConstraint, "The answers are too many for one transcript: %w.", userfile.ErrTooLarge).Remedy("Split them with --shard.")
	}
	return err
}
