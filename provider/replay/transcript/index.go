package transcript

import (
	"bufio"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/klauspost/compress/zstd"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// A compressed transcript ends in a skippable frame that holds its index, the length of that, and indexMark.
const (
	skippableMagic = 0x184d2a50
	indexMark      = "rea-index-1"

	skippableHeadSize = 8
	indexTailSize     = 4 + len(indexMark)
	maxIndexBytes     = 256 << 20
	// blockBytes of text take about a millisecond to read, and compress nearly as well as a whole file.
	blockBytes = 1 << 20
)

// indexEntry describes one frame. The first frame holds the first line, and any other without exchanges a header.
type indexEntry struct {
	Size      int         `json:"size"`
	TextSize  int         `json:"text_size"`
	Lines     int         `json:"lines"`
	Exchanges int         `json:"exchanges,omitzero"`
	First     canon.Value `json:"first,omitzero"`
}

// indexer is the part of a Writer that makes blocks and their index.
type indexer struct {
	*packer
	index []indexEntry
	last  *Question // under the last header
}

// NewCompressedWriter is NewCountedWriter for a file whose name ends in CompressedSuffix. The exchanges under each header must
// come in the order of Question.Compare, and Flush ends the file. Only the compressed bytes count against userfile.MaxBytes.
func NewCompressedWriter(w io.Writer, exchanges int) *Writer {
	writer := &Writer{out: bufio.NewWriter(&bounded{w, userfile.MaxBytes}), blocks: new(indexer)}
	writer.blocks.packer = newPacker(zstd.SpeedBetterCompression, blockBytes, func(b *block, frame []byte, lines int) error {
		entry := indexEntry{Size: b.size, TextSize: b.textSize, Lines: lines, Exchanges: b.exchanges}
		if b.exchanges > 0 {
			entry.First = canon.Join(b.first.members())
		}
		writer.blocks.index = append(writer.blocks.index, entry)
		_, err := writer.out.Write(frame)
		return err
	})
	writer.err = writer.blocks.alone(countedFirstLine(exchanges))
	return writer
}

func (x *indexer) header(h *Header) error {
	x.last = nil
	return x.alone(canon.MustMarshal(h))
}

func (x *indexer) exchange(l *Line) error {
	if x.last != nil && x.last.Compare(l.Question) >= 0 {
		return fmt.Errorf("%s was written out of order", l.Question)
	}
	x.last = &l.Question
	return x.add(l)
}

func (x *indexer) finish(w io.Writer) error {
	if err := x.flush(); err != nil {
		return err
	}
	packed := x.encoder.EncodeAll(canon.MustMarshal(x.index), nil)
	frame := binary.LittleEndian.AppendUint32(nil, skippableMagic)
	frame = binary.LittleEndian.AppendUint32(frame, uint32(len(packed)+indexTailSize))
	frame = binary.LittleEndian.AppendUint32(append(frame, packed...), uint32(len(packed)))
	_, err := w.Write(append(frame, indexMark...))
	return err
}

// readIndex returns the blocks of a file. It returns none unless a sound index
// accounts for every byte, since the text can always be read without one.
func readIndex(file io.ReaderAt, size int64, path string) (blocks []*block) {
	tail := make([]byte, indexTailSize)
	end := size - int64(len(tail))
	if _, err := file.ReadAt(tail, max(end, 0)); err != nil || string(tail[4:]) != indexMark {
		return nil
	}
	length := int64(binary.LittleEndian.Uint32(tail))
	unpacked, _ := zstd.NewReader(io.NewSectionReader(file, end-length, length), zstd.WithDecoderConcurrency(1)) // the option is valid
	defer unpacked.Close()
	var index []indexEntry
	if text, err := io.ReadAll(io.LimitReader(unpacked, maxIndexBytes)); err != nil || canon.Value(text).Decode(&index) != nil {
		return nil
	}
	offset, at := int64(0), Origin{path, 1}
	for _, entry := range index {
		if entry.Size <= 0 || int64(entry.Size) > size || entry.TextSize <= 0 || int64(entry.TextSize) > userfile.MaxBytes || entry.Exchanges < 0 {
			return nil
		}
		blocks = append(blocks, &block{from: file, offset: offset, size: entry.Size, textSize: entry.TextSize, exchanges: entry.Exchanges, first: questionIn(entry.First), start: at})
		offset, at.Line = offset+int64(entry.Size), at.Line+entry.Lines
	}
	if offset+skippableHeadSize != end-length {
		return nil
	}
	return blocks
}

// readIndexed takes in the sections of a compressed file by its index, and reports whether it has one.
func (a *Archive) readIndexed(path string, filter Filter) (indexed bool, err error) {
	file, size, err := userfile.Open(path)
	if err != nil {
		return false, unreadable(path, err)
	}
	used := false
	defer func() {
		if !used {
			file.Close()
		}
	}()
	blocks := readIndex(file, size, path)
	if blocks == nil {
		return false, nil
	}
	if err := checkFirstLine(blocks); err != nil {
		return true, err
	}
	for rest := blocks[1:]; len(rest) > 0; {
		header, err := rest[0].readHeader()
		if err != nil {
			return true, err
		}
		end := 1
		for end < len(rest) && rest[end].exchanges > 0 {
			end++
		}
		if filter.wants(header) {
			if !used {
				used = true
				a.closeLater(file.Close)
			}
			if err := a.addIndexed(header, rest[1:end]); err != nil {
				return true, err
			}
		}
		rest = rest[end:]
	}
	return true, nil
}

// value parses a block of one line.
func (b *block) value() (canon.Value, error) {
	text, err := b.text()
	if err != nil {
		return nil, err
	}
	value, err := canon.Parse(text)
	if err != nil {
		return nil, damaged(b.start, errNotAsIndexed)
	}
	return value, nil
}

func (b *block) readHeader() (*Header, error) {
	line, err := b.value()
	if err != nil {
		return nil, err
	}
	header, err := parseHeader(line)
	if err != nil {
		return nil, damaged(b.start, err)
	}
	return header, nil
}

func checkFirstLine(blocks []*block) error {
	first, err := blocks[0].value()
	if err != nil {
		return err
	}
	if first.Get("format").Text() != Format {
		return damaged(blocks[0].start, errors.New("the line that names the transcript's format and version is missing"))
	}
	if err := checkVersion(first, Version, blocks[0].start); err != nil {
		return err
	}
	exchanges := 0
	for _, b := range blocks {
		exchanges += b.exchanges
	}
	if first.Get(countMember).String() != strconv.Itoa(exchanges) {
		return damaged(blocks[0].start, errNotAsIndexed)
	}
	return nil
}
