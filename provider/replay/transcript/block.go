package transcript

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/canon"
)

// block is one Zstandard frame of whole lines, which can be read without the others.
type block struct {
	from      io.ReaderAt
	offset    int64
	size      int // compressed
	textSize  int
	exchanges int
	first     Question

	header  *Header
	start   Origin   // of its first line, in an indexed file
	origins []Origin // of each exchange, in a block that was packed here
}

var decoder = sync.OnceValue(func() *zstd.Decoder {
	d, _ := zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true)) // the option is valid
	return d
})

func (b *block) text() ([]byte, error) {
	packed := make([]byte, b.size)
	if _, err := b.from.ReadAt(packed, b.offset); err != nil {
		return nil, unreadable(b.start.Path, err)
	}
	const slack = 64 // lets the decoder copy in whole words
	text, err := decoder().DecodeAll(packed, make([]byte, 0, b.textSize+slack))
	if err != nil {
		return nil, damaged(b.start, fmt.Errorf("its compressed text is damaged (%w)", err))
	}
	return text, nil
}

var errNotAsIndexed = errors.New("the lines are not those that the file's index states")

// lines reads the block. Of each exchange, only the question is parsed.
func (b *block) lines() (lines []*Line, err error) {
	text, err := b.text()
	if err != nil {
		return nil, err
	}
	usual, at, tokens := map[string][]string{}, b.start, new(jsontext.Decoder)
	for text := range bytes.Lines(text) {
		if text = bytes.TrimSuffix(text, []byte("\n")); isExchangeLine(text) {
			l := &Line{Header: b.header, Origin: at, text: text}
			if err = l.parseQuestion(tokens); b.origins != nil {
				l.Origin = b.origins[len(lines)]
			}
			l.usual, lines = usual[l.Operation], append(lines, l)
		} else if text, err = canon.Parse(text); err == nil {
			err = parseUsual(text, usual)
		}
		if err != nil {
			return nil, damaged(at, err)
		}
		at.Line++
	}
	if len(lines) != b.exchanges || lines[0].Compare(b.first) != 0 || !slices.IsSortedFunc(lines, compareLines) {
		return nil, damaged(b.start, errNotAsIndexed)
	}
	return lines, nil
}

func compareLines(a, b *Line) int { return a.Compare(b.Question) }

// parseQuestion reads the members that lead the line, and stops before the answer.
func (l *Line) parseQuestion(tokens *jsontext.Decoder) error {
	tokens.Reset(bytes.NewBuffer(l.text))
	_, err := tokens.ReadToken()
	for err == nil {
		end := tokens.InputOffset()
		var name jsontext.Value
		if name, err = tokens.ReadValue(); string(name) == `"after"` || string(name) == `"ask"` {
			err = tokens.SkipValue()
		} else if err == nil {
			l.refused = string(name) == `"error"`
			leading, err := canon.Parse(append(l.text[:end:end], '}'))
			l.Question = questionIn(leading)
			return err
		}
	}
	return err
}

// questionIn is the reverse of Question.members.
func questionIn(members canon.Value) Question {
	return Question{State(members.Get("after").Text()), members.Get("ask", "operation").Text(), members.Get("ask", "parameters")}
}

// blockCache keeps the lines of the blocks that were last used.
type blockCache struct {
	mu    sync.Mutex
	held  []cachedBlock // the least recently used comes first
	bytes int
}

type cachedBlock struct {
	*block
	read func() ([]*Line, error)
}

// maxCachedBytes has room for a block of each operation that is asked about a function.
const maxCachedBytes = 24 << 20

func (c *blockCache) lines(b *block) ([]*Line, error) {
	c.mu.Lock()
	var cached cachedBlock
	if i := slices.IndexFunc(c.held, func(held cachedBlock) bool { return held.block == b }); i >= 0 {
		cached = c.held[i]
		c.held = slices.Delete(c.held, i, i+1)
	} else {
		cached = cachedBlock{b, sync.OnceValues(b.lines)}
		for c.bytes += b.textSize; c.bytes > maxCachedBytes && len(c.held) > 0; c.held = slices.Delete(c.held, 0, 1) {
			c.bytes -= c.held[0].textSize
		}
	}
	c.held = append(c.held, cached)
	c.mu.Unlock()
	return cached.read()
}

// packer cuts lines into blocks.
type packer struct {
	encoder  *zstd.Encoder
	textSize int // at which a block is full
	// keep takes each block with its frame, which is valid only during the call.
	keep func(b *block, frame []byte, lines int) error

	text    bytes.Buffer
	frame   []byte
	block   block
	stated  map[string][]string // the limitations that this block has given each operation
	origins []Origin
}

func newPacker(level zstd.EncoderLevel, textSize int, keep func(*block, []byte, int) error) *packer {
	encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(level), zstd.WithWindowSize(1<<20)) // the options are valid
	return &packer{encoder: encoder, textSize: textSize, keep: keep, stated: map[string][]string{}}
}

// add takes the next line. Each block repeats the "for" lines that it needs.
func (p *packer) add(l *Line) error {
	if p.block.exchanges++; p.block.exchanges == 1 {
		p.block.first = l.Question
	}
	if stated, known := p.stated[l.Operation]; !l.refused && (!known || !slices.Equal(stated, l.usual)) {
		p.stated[l.Operation] = l.usual
		p.write(canon.Join(usualLine(l.Operation, l.usual)))
	}
	p.write(l.text)
	if p.origins = append(p.origins, l.Origin); p.text.Len() < p.textSize {
		return nil
	}
	return p.flush()
}

// alone gives a line that is no exchange a block of its own.
func (p *packer) alone(line canon.Value) error {
	if err := p.flush(); err != nil {
		return err
	}
	p.write(line)
	return p.flush()
}

func (p *packer) write(line []byte) {
	p.text.Write(line)
	p.text.WriteByte('\n')
}

func (p *packer) flush() error {
	if p.text.Len() == 0 {
		return nil
	}
	p.frame = p.encoder.EncodeAll(p.text.Bytes(), p.frame[:0])
	full, lines := p.block, bytes.Count(p.text.Bytes(), []byte("\n"))
	full.size, full.textSize, full.origins = len(p.frame), p.text.Len(), slices.Clone(p.origins)
	p.block, p.origins = block{}, p.origins[:0]
	p.text.Reset()
	clear(p.stated)
	return p.keep(&full, p.frame, lines)
}
