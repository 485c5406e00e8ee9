package evidence

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// MaxLedgerBytes bounds the records that a ledger holds.
const MaxLedgerBytes int64 = 2 << 30

// Ledger collects records. The zero value is empty. It is not safe for concurrent use.
type Ledger struct {
	records  map[ID]*Record
	unknowns map[unknownKey]canon.Value
	bytes    int64
}

// Add keeps a record, unless the ledger holds its id already, and reports whether it was new.
func (l *Ledger) Add(r *Record) bool {
	if l.records[r.ID] != nil {
		return false
	}
	if l.records == nil {
		l.records = map[ID]*Record{}
	}
	if r.Replayed {
		stored := *r
		stored.Replayed = false
		r = &stored
	}
	l.records[r.ID] = r
	l.bytes += r.weight()
	return true
}

// weight estimates the length of the record's JSON.
func (r *Record) weight() int64 {
	const envelope = 3 << 10
	return int64(envelope + len(r.Parameters) + len(r.Result) + len(r.Raw))
}

// Room returns an error if the ledger is full. Nothing is ever dropped to make room.
func (l *Ledger) Room() error { return roomFor(l.bytes) }

func roomFor(bytes int64) error {
	if bytes < MaxLedgerBytes {
		return nil
	}
	return fault.New(fault.ResourceConstraint, "The Evidence would pass the limit of %d GiB for one session or bundle.", MaxLedgerBytes>>30).
		Remedy("Export the Evidence with export_evidence_bundle, then close every target and open them again.")
}

// Imported is the receipt of an import.
type Imported struct {
	Imported      int `json:"imported"`
	UnknownsAdded int `json:"unknowns_added"`
	Total         int `json:"total"`
}

// Import adds what the ledger lacks of a bundle: all of it, or on error none.
func (l *Ledger) Import(b Bundle) (Imported, error) {
	bytes := l.bytes
	for _, r := range b.Records {
		if l.records[r.ID] == nil {
			bytes += r.weight()
		}
	}
	if err := roomFor(bytes); err != nil {
		return Imported{}, err
	}
	for _, unknown := range b.Unknowns {
		key := keyOfUnknown(unknown)
		if held, ok := l.unknowns[key]; ok && !held.Equal(unknown) {
			return Imported{}, fault.New(fault.IntegrityMismatch, "Revision %v of the unknown %.80q differs from the one already held.", key.revision, key.id).
				Remedy("Import the two bundles into separate sessions.")
		}
	}
	records, unknowns := len(l.records), len(l.unknowns)
	for _, r := range b.Records {
		l.Add(r)
	}
	if l.unknowns == nil {
		l.unknowns = map[unknownKey]canon.Value{}
	}
	for _, unknown := range b.Unknowns {
		l.unknowns[keyOfUnknown(unknown)] = unknown
	}
	return Imported{len(l.records) - records, len(l.unknowns) - unknowns, len(l.records)}, nil
}

// Find returns the record with an id, or nil.
func (l *Ledger) Find(id ID) *Record { return l.records[id] }

// Len returns the number of records.
func (l *Ledger) Len() int { return len(l.records) }

// Bundle returns everything in the ledger.
func (l *Ledger) Bundle() Bundle {
	b := Bundle{Records: slices.SortedFunc(maps.Values(l.records), compareRecords)}
	for _, key := range slices.SortedFunc(maps.Keys(l.unknowns), unknownKey.compare) {
		b.Unknowns = append(b.Unknowns, l.unknowns[key])
	}
	return b
}
