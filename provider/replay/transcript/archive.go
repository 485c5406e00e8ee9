package transcript

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/fault"
)

// Archive holds transcripts of any size in little memory. The answers of an indexed file stay
// in it until they are asked for. All others are packed into compressed blocks as they mount up.
//
// The zero value is empty. It is safe for concurrent use.
type Archive struct {
	// TempDir is the folder for the packed blocks. If it is empty they stay in memory.
	TempDir string

	cache blockCache

	mu         sync.Mutex
	parts      map[string]*Part // by Header.SortKey
	looseBytes int
	packer     *packer
	temp       *os.File
	tempSize   int64
	closers    []func() error
}

// maxLooseBytes is how much text is gathered before it is packed. It is a variable so that tests can be small.
var maxLooseBytes = 24 << 20

// packedBlockBytes is small, because a pass in order holds one block of each batch that was packed.
const packedBlockBytes = 128 << 10

// Read takes in what Entries yields. Two different recordings of one question
// are an error: at once, or if both are in indexed files, when it is looked up.
func (a *Archive) Read(ctx context.Context, paths []string, filter Filter) error {
	return a.read(ctx, paths, &sources{filter: filter})
}

// ReadTarget is Read for the binary with one SHA-256.
func (a *Archive) ReadTarget(ctx context.Context, paths []string, digest string) error {
	return a.read(ctx, paths, sourcesAbout(digest))
}

func (a *Archive) read(ctx context.Context, paths []string, s *sources) error {
	parts := map[*Header]*Part{}
	s.readIndexed = func(path string) (bool, error) { return a.readIndexed(path, s.filter) }
	s.emit = func(entry Entry) (err error) {
		a.mu.Lock()
		defer a.mu.Unlock()
		if entry.Exchange == nil {
			parts[entry.Header], err = a.declare(entry.Header)
			return err
		}
		if entry.line == nil {
			entry.line = NewLine(entry.Exchange)
		}
		return cmp.Or(parts[entry.Header].add(entry.line), ctx.Err())
	}
	return s.read(paths)
}

// Part returns the part for a header's SortKey, which it adds if need be.
func (a *Archive) Part(h *Header) *Part {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.part(h)
}

func (a *Archive) part(h *Header) *Part {
	key := h.SortKey()
	if a.parts == nil {
		a.parts = map[string]*Part{}
	}
	if a.parts[key] == nil {
		a.parts[key] = &Part{Header: *h, archive: a, loose: map[string]*Line{}, packedIn: map[uint64]*sequence{}}
	}
	return a.parts[key]
}

func (a *Archive) declare(h *Header) (*Part, error) {
	p := a.part(h)
	return p, p.merge(h)
}

func (a *Archive) addIndexed(h *Header, blocks []*block) error {
	a.mu.Lock()
	defer a.mu.Unlock()
	p, err := a.declare(h)
	if err != nil || len(blocks) == 0 {
		return err
	}
	p.mayRepeat = p.count > 0
	for _, b := range blocks {
		b.header = &p.Header
		p.count, p.size = p.count+b.exchanges, p.size+int64(b.textSize)
	}
	p.indexed = append(p.indexed, &sequence{blocks: blocks})
	return nil
}

// Parts returns the parts in the order of a file.
func (a *Archive) Parts() (parts []*Part) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, key := range slices.Sorted(maps.Keys(a.parts)) {
		parts = append(parts, a.parts[key])
	}
	return parts
}

// Size returns about how many bytes of text the answers take.
func (a *Archive) Size() (size int64) {
	for _, p := range a.Parts() {
		size += p.Size()
	}
	return size
}

// Shrink frees the memory that adding and finding have taken, for an archive that must now wait.
func (a *Archive) Shrink() (err error) {
	a.cache.mu.Lock()
	a.cache.held, a.cache.bytes = nil, 0
	a.cache.mu.Unlock()
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.looseBytes > maxLooseBytes/8 { // fewer are not worth the work
		err = a.pack()
	}
	a.packer = nil
	return err
}

// pack moves every loose line into blocks.
func (a *Archive) pack() error {
	if a.packer == nil {
		a.packer = newPacker(zstd.SpeedFastest, packedBlockBytes, nil)
	}
	for _, p := range a.parts {
		if err := p.pack(); err != nil {
			return fault.File("keep the answers in", a.TempDir, err)
		}
	}
	a.looseBytes = 0
	return nil
}

// place gives a packed block its home.
func (a *Archive) place(b *block, frame []byte) (err error) {
	if a.TempDir == "" {
		b.from = bytes.NewReader(bytes.Clone(frame))
		return nil
	}
	if a.temp == nil {
		temp, err := os.CreateTemp(a.TempDir, ".rea-answers-")
		if err != nil {
			return err
		}
		a.temp, a.closers = temp, append(a.closers, temp.Close)
		// Without a name, it goes even if the process is killed. Windows cannot remove an open file.
		if os.Remove(temp.Name()) != nil {
			a.closers = append(a.closers, func() error { return os.Remove(temp.Name()) })
		}
	}
	b.from, b.offset = a.temp, a.tempSize
	a.tempSize += int64(len(frame))
	_, err = a.temp.WriteAt(frame, b.offset)
	return err
}

// Write writes one transcript, which is given an index if it is compressed. Equal archives give equal bytes.
// Nothing may be added meanwhile.
func (a *Archive) Write(ctx context.Context, w io.Writer, compressed bool) error {
	parts, exchanges := a.Parts(), 0
	for _, p := range parts {
		if !p.mayRepeat {
			exchanges += p.count
		} else if err := p.each(ctx, func(*Line) error { exchanges++; return nil }); err != nil {
			return err
		}
	}
	start := NewCountedWriter
	if compressed {
		start = NewCompressedWriter
	}
	writer := start(w, exchanges)
	for _, p := range parts {
		writer.Header(&p.Header)
		if err := p.each(ctx, writer.copyLine); err != nil {
			return err
		}
	}
	return writer.Flush()
}

func (a *Archive) closeLater(closer func() error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.closers = append(a.closers, closer)
}

// Close releases the files. The archive cannot be used afterwards.
func (a *Archive) Close() (err error) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, closer := range a.closers {
		err = errors.Join(err, closer())
	}
	a.closers = nil
	return err
}
