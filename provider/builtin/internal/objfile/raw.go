package objfile

import (
	"encoding/binary"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

// openRaw maps the whole file at the entry point.
func openRaw(r *reader, id target.Identity) {
	entry, err := result.ParseAddress(id.EntryPoint)
	if err != nil {
		damaged("its entry point %.40q is no address", id.EntryPoint)
	}
	r.Base, r.PointerSize = entry.Offset, 4
	switch id.Architecture {
	case target.AMD64, target.ARM64:
		r.PointerSize = 8
	case target.M68K:
		r.Order = binary.BigEndian
	}
	size := uint64(len(r.File))
	r.addSection(Section{Name: "ram", Addr: r.Base, Size: size, Readable: true, Writable: true, Executable: true, Role: Mixed}, size)
	r.readTables = func(t *tableReader) {
		t.addEntry(t.Base)
		t.Literals = AnyLiteral
	}
}
