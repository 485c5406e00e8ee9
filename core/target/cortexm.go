package target

import (
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// vectorTable is the start of an image as a Cortex-M reads it: the first stack
// pointer, then the address of each handler, made odd to say Thumb.
type vectorTable struct {
	words []uint32
	size  uint64 // of the image
}

const (
	systemVectors = 16
	maxVectors    = 512
	// The architecture's memory map has code below sramStart, and nothing to run or to stack in from systemStart on.
	sramStart, systemStart = 0x20000000, 0xe0000000
)

func readVectorTable(file *io.SectionReader) vectorTable {
	v := vectorTable{make([]uint32, min(maxVectors, file.Size()/4)), uint64(file.Size())}
	if readAt(file, binary.LittleEndian, 0, v.words) != nil || len(v.words) < 4 ||
		v.words[0] == 0 || v.words[0]%4 != 0 || v.words[0] >= systemStart || v.words[1]%2 == 0 || v.words[1] >= systemStart {
		v.words = nil
	}
	return v
}

// evident reports whether this is a vector table wherever the image is loaded.
func (v vectorTable) evident() bool {
	const lowestStack = 0x10000000
	return v.words != nil && v.words[0] >= lowestStack && !slices.ContainsFunc(v.words[2:4], func(w uint32) bool {
		return w != 0 && (w%2 == 0 || uint64(max(w, v.words[1])-min(w, v.words[1])) >= v.size)
	})
}

// handlers returns those in an image that is loaded at base, the reset handler first. Without that one there are none.
func (v vectorTable) handlers(base uint64) (found []uint64) {
	end := v.size // nothing states the table's length, but it ends before any code
	for i := uint64(1); i < uint64(len(v.words)) && 4*i < end; i++ {
		word := uint64(v.words[i])
		switch offset := word - 1 - base; {
		case word%2 == 1 && offset >= 4*(i+1) && offset < v.size:
			if end = min(end, offset); !slices.Contains(found, word-1) {
				found = append(found, word-1)
			}
		case i == 1 || word != 0 && i >= systemVectors: // a reserved system vector may hold anything
			return found
		}
	}
	return found
}

// advice says how to open the image. Of the addresses that fit, the roundest is the likeliest.
func (v vectorTable) advice() string {
	const finest, advice = 128, "Give the format raw-binary, the architecture thumb and, as the entry point, the address of the image's first byte"
	for step := uint64(1 << 31); step >= finest; step /= 2 {
		if base := uint64(v.words[1]) &^ (step - 1); v.handlers(base) != nil {
			return fmt.Sprintf("%s, which may be %#x.", advice, base)
		}
	}
	return advice + "."
}
