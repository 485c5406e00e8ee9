package objfile

import (
	"encoding/binary"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

// openRaw maps the whole file at the entry point.
func openRaw(r *reader, id target.Target) {
	entry, err := result.ParseAddress(id.EntryPoint)
	if err != nil {
		damaged("its entry point %.40q is no address", id.EntryPoint)
	}
	r.Base, r.PointerSize = entry.Offset, 4
	if language, named := target.ParseLanguage(id.Architecture); named {
		if language.Bits == 64 {
			r.PointerSize = 8
		}
		if language.BigEndian {
			r.Order = binary.BigEndian
		}
	}
	switch id.Architecture {
	case target.AMD64, target.ARM64:
		r.PointerSize = 8
	case target.M68K:
		r.Order = binary.BigEndian
	}
	size := uint64(len(r.File))
	r.addSection(Section{Name: "ram", Addr: r.Base, Size: size, Readable: true, Writable: !id.ReadOnly, Executable: true, Role: Mixed}, size)
	r.readTables = func(t *tableReader) {
		if id.Handlers == nil {
			t.addEntry(t.Base)
		} else {
			t.addEntry(id.Handlers[0])
			for _, handler := range id.Handlers[1:] {
				t.Entries = append(t.Entries, handler)
				t.addFunction(handler, 0)
			}
		}
		t.Literals = AnyLiteral
	}
}
