package snapshot

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"sync"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// Memory keeps what the full check of a file found, under the hash of the file's bytes.
// Get returns exactly what Put was given, or false. Nobody but the user may be able to write to it.
type Memory interface {
	Get(key string) ([]byte, bool)
	Put(key string, content []byte)
}

// minRememberedBytes is the size from which the full check takes longer than starting rea does.
const minRememberedBytes = 1 << 20

func memoryKey(fileDigest string) string { return "checked snapshot file " + fileDigest }

// checkedFile is a file whose exact bytes have passed the full check, so that one record can be read without the others.
type checkedFile struct {
	path string
	// places has a line for each entry: its query id, its record's id, and where that record is.
	places []byte
	// whole reads the file as it is by now, for when another writer has replaced it.
	whole func() *Table
}

// checkedHeader is the first line of what is remembered. The places follow.
type checkedHeader struct {
	Target  target.Identity `json:"target"`
	Binding profile.Binding `json:"binding"`
}

// remember notes where the records are in a file's text, from which s was just parsed.
func (s *Snapshot) remember(memory Memory, text []byte, value canon.Value) {
	if len(text) < minRememberedBytes || &text[0] != &value[0] { // the records of a reformatted file are not as they were parsed
		return
	}
	digest := make(chan string)
	go func() { digest <- canon.SHA256(text) }()
	offset, bundle := memberAt(value, "evidence_bundle")
	inner, records := memberAt(bundle, "records")
	offset += inner + len("[")
	places := make(map[evidence.ID][2]int, len(s.bundle.Records))
	for i, record := range records.Elements() {
		places[s.bundle.Records[i].ID], offset = [2]int{offset, len(record)}, offset+len(record)+len(",")
	}
	content := append(canon.MustMarshal(checkedHeader{s.target, s.binding}), '\n')
	for _, entry := range s.entries {
		place := places[entry.Record.ID]
		content = fmt.Appendln(content, entry.QueryID, entry.Record.ID, place[0], place[1])
	}
	memory.Put(memoryKey(<-digest), content)
}

// memberAt returns a member of an object, and its offset there.
func memberAt(object canon.Value, wanted string) (offset int, member canon.Value) {
	for name, member := range object.Members() {
		if offset += len(",") + len(canon.Quote(name)) + len(":"); name == wanted {
			return offset, member
		}
		offset += len(member)
	}
	return 0, nil
}

// recall returns a snapshot that reads its entries when they are looked up, or nil unless memory knows the file's bytes.
func recall(memory Memory, path string) *Snapshot {
	file, size, err := userfile.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	if size < minRememberedBytes {
		return nil
	}
	hash := sha256.New()
	if _, err := io.CopyBuffer(hash, struct{ io.Reader }{file}, make([]byte, 256<<10)); err != nil {
		return nil
	}
	content, known := memory.Get(memoryKey(hex.EncodeToString(hash.Sum(nil))))
	first, places, _ := bytes.Cut(content, []byte("\n"))
	var header checkedHeader
	if !known || canon.Value(first).Decode(&header) != nil {
		return nil
	}
	whole := sync.OnceValue(func() *Table {
		var table Table
		if s, err := Read(path); err == nil {
			table.Import(s)
		}
		return &table
	})
	return &Snapshot{target: header.Target, binding: header.Binding, unread: &checkedFile{path, places, whole}}
}

func (f *checkedFile) lookup(id QueryID) *evidence.Record {
	_, place, listed := bytes.Cut(f.places, []byte(id+" "))
	if !listed {
		return nil
	}
	var recordID evidence.ID
	var offset, size int64
	if _, err := fmt.Fscan(bytes.NewReader(place), &recordID, &offset, &size); err == nil {
		if r := f.read(offset, size); r != nil && r.ID == recordID {
			return r
		}
	}
	return f.whole().Lookup(id)
}

// read opens the file anew, since on Windows nobody could replace one that stayed open.
func (f *checkedFile) read(offset, size int64) *evidence.Record {
	file, fileSize, err := userfile.Open(f.path)
	if err != nil {
		return nil
	}
	defer file.Close()
	text := make([]byte, max(0, min(size, fileSize)))
	if _, err := file.ReadAt(text, offset); err != nil {
		return nil
	}
	value, err := canon.Parse(text)
	if err != nil {
		return nil
	}
	r, _ := evidence.Parse(value) // which verifies the id
	return r
}
