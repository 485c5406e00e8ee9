package objfile

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"unicode/utf8"
	"unsafe"
)

// DamageError says how a file contradicts its format.
type DamageError struct{ Cause string }

func (e *DamageError) Error() string { return e.Cause }

// damaged abandons the reading; catchDamage turns that into an error. Any other
// panic is a bug, and passes through so that fuzzing finds it.
func damaged(format string, args ...any) {
	panic(&DamageError{fmt.Sprintf(format, args...)})
}

func catchDamage(err *error) {
	switch cause := recover().(type) {
	case nil:
	case *DamageError:
		*err = cause
	default:
		panic(cause)
	}
}

// reader reads parts of an image within a budget. Tables that overlap or loop
// can describe far more than the file holds, and run out of it.
type reader struct {
	*Image
	budget uint64
}

func newReader(image *Image) *reader {
	return &reader{image, 8*uint64(len(image.File)) + 1<<16}
}

func (r *reader) spend(amount uint64) {
	if amount > r.budget {
		damaged("its tables describe far more than a file of this size can hold")
	}
	r.budget -= amount
}

// slice returns size bytes of b from offset. what names them for the error.
func (r *reader) slice(what string, b []byte, offset, size uint64) []byte {
	if offset > uint64(len(b)) || size > uint64(len(b))-offset {
		damaged("%s is cut short or out of bounds", what)
	}
	return b[offset : offset+size : offset+size]
}

// table returns count entries of entrySize bytes, and pays for reading them.
func (r *reader) table(what string, b []byte, offset, count, entrySize uint64) []byte {
	if count == 0 {
		return nil
	}
	b = r.slice(what, b, offset, min(count, uint64(len(b))+1)*entrySize)
	r.spend(uint64(len(b)))
	return b
}

// decode fills the structure that into points to from the bytes at offset.
func (r *reader) decode(what string, b []byte, offset uint64, into any) {
	// It cannot fail: slice has checked the length.
	_, _ = binary.Decode(r.slice(what, b, offset, uint64(binary.Size(into))), r.Order, into)
}

// name returns the NUL-terminated text at offset, sharing the file's memory.
func (r *reader) name(b []byte, offset uint64) string {
	if offset >= uint64(len(b)) {
		return ""
	}
	b = b[offset:]
	if end := bytes.IndexByte(b, 0); end >= 0 {
		b = b[:end]
	}
	r.spend(uint64(len(b)))
	if !utf8.Valid(b) {
		return string([]rune(Text(b))) // as it will be printed, so that it can be given back
	}
	return Text(b)
}

// Text views bytes of an image as a string, which is sound as they never change.
func Text(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// cursor reads a stream of fields.
type cursor struct {
	*reader
	what string
	rest []byte
}

func (r *reader) cursor(what string, b []byte, offset uint64) cursor {
	r.slice(what, b, offset, 0)
	return cursor{r, what, b[offset:]}
}

func (c *cursor) more() bool { return len(c.rest) > 0 }

func (c *cursor) take(size uint64) []byte {
	b := c.slice(c.what, c.rest, 0, size)
	c.rest = c.rest[size:]
	return b
}

func (c *cursor) u8() uint8    { return c.take(1)[0] }
func (c *cursor) u16() uint16  { return c.Order.Uint16(c.take(2)) }
func (c *cursor) u32() uint32  { return c.Order.Uint32(c.take(4)) }
func (c *cursor) u64() uint64  { return c.Order.Uint64(c.take(8)) }
func (c *cursor) word() uint64 { return c.Word(c.take(uint64(c.PointerSize))) }

func (c *cursor) uleb() uint64 {
	value, size := binary.Uvarint(c.rest)
	if size <= 0 {
		damaged("%s holds a malformed number", c.what)
	}
	c.rest = c.rest[size:]
	return value
}

func (c *cursor) text() string {
	text := c.name(c.rest, 0)
	c.take(uint64(len(text)) + 1)
	return text
}
