package report

import (
	"bytes"
	"iter"
	"slices"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/klauspost/compress/zstd"
)

// packedCases holds cases as compressed lines of JSON, since a large baseline has millions that say little that is new.
type packedCases struct {
	tally
	blocks [][]byte
	open   []byte // the lines that follow the blocks
}

const (
	blockBytes = 256 << 10
	// Each line starts with one of these, so that most can be passed over unparsed.
	eventfulMark, uneventfulMark = '!', '='
)

var (
	compressor = sync.OnceValue(func() *zstd.Encoder {
		encoder, _ := zstd.NewWriter(nil, zstd.WithEncoderConcurrency(1), zstd.WithWindowSize(blockBytes)) // the options are valid
		return encoder
	})
	decompressor = sync.OnceValue(func() *zstd.Decoder {
		decoder, _ := zstd.NewReader(nil, zstd.WithDecoderConcurrency(1))
		return decoder
	})
)

func (p *packedCases) add(c Case) {
	p.count(c)
	mark := byte(eventfulMark)
	if c.Verdict.uneventful() {
		mark = uneventfulMark
	}
	line, err := json.Marshal(&c, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		panic(err) // a canon.Value that is not JSON
	}
	p.open = append(append(append(p.open, mark), line...), '\n')
	if len(p.open) >= blockBytes {
		p.seal()
	}
}

func (p *packedCases) seal() {
	if len(p.open) > 0 {
		p.blocks, p.open = append(p.blocks, slices.Clone(compressor().EncodeAll(p.open, nil))), nil
	}
}

// walk yields the cases, numbered from first. Nothing in it can fail, since add made the bytes.
func (p *packedCases) walk(first int, onlyEventful bool) iter.Seq2[int, Case] {
	return func(yield func(int, Case) bool) {
		if onlyEventful && p.verdicts[Same] == p.total {
			return
		}
		index := first - 1
		for block := range len(p.blocks) + 1 {
			text := p.open
			if block < len(p.blocks) {
				text, _ = decompressor().DecodeAll(p.blocks[block], nil)
			}
			for line := range bytes.Lines(text) {
				if index++; onlyEventful && line[0] == uneventfulMark {
					continue
				}
				var c Case
				if _ = json.Unmarshal(line[1:], &c); !yield(index, c) {
					return
				}
			}
		}
	}
}
