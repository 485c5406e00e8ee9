package evidence

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
)

const (
	controlledReplay = "controlled-replay"
	processCapture   = "rea.process-capture"
)

// Bundle is a set of verified records.
type Bundle struct {
	Records []*Record // by id, without repeats
	// Unknowns are another program's open questions, by id and revision. They are carried through whole.
	Unknowns []canon.Value
}

// ParseBundle reads a bundle and checks all of it. The bundle shares v's memory.
func ParseBundle(v canon.Value) (Bundle, error) {
	b, err := parseBundle(v)
	return b, BlameFormat(v, err)
}

func parseBundle(v canon.Value) (Bundle, error) {
	var records, unknowns canon.Value
	slots := []canon.Slot{canon.Member("records", &records), canon.Member("unknowns", &unknowns)}
	stated := make([]canon.Value, len(derivedLists))
	for i, name := range derivedLists {
		slots = append(slots, canon.Member(name, &stated[i]))
	}
	if err := v.Split(slots...); err != nil {
		return Bundle{}, err
	}
	if !records.IsArray() || !unknowns.IsArray() {
		return Bundle{}, errors.New("records and unknowns must be arrays")
	}
	texts := records.Elements()
	b := Bundle{Records: make([]*Record, len(texts)), Unknowns: unknowns.Elements()}
	err := parallel.Each(len(texts), func(p *parser, i int) (err error) {
		if b.Records[i], err = p.parse(texts[i]); err != nil {
			return fmt.Errorf("records[%d]: %w", i, err)
		}
		return nil
	})
	if err == nil {
		err = b.checkOrder()
	}
	if err != nil {
		return Bundle{}, err
	}
	derived := b.derive()
	for i, name := range derivedLists {
		if !canon.Join(derived[name]).Equal(stated[i]) {
			return Bundle{}, fmt.Errorf("%s: the list is not the one that the records give", name)
		}
	}
	return b, nil
}

func (b Bundle) checkOrder() error {
	for i := 1; i < len(b.Records); i++ {
		if compareRecords(b.Records[i-1], b.Records[i]) >= 0 {
			return fmt.Errorf("records[%d]: the records are not in ascending evidence_id order, or one is repeated", i)
		}
	}
	for i, unknown := range b.Unknowns {
		key := keyOfUnknown(unknown)
		if key.id == "" {
			return fmt.Errorf("unknowns[%d]: it has no unknown_id", i)
		}
		if i > 0 && keyOfUnknown(b.Unknowns[i-1]).compare(key) >= 0 {
			return fmt.Errorf("unknowns[%d]: the unknowns are not in ascending unknown_id and revision order, or one is repeated", i)
		}
	}
	return nil
}

// Find returns the record with an id, or nil.
func (b Bundle) Find(id ID) *Record {
	if i, found := slices.BinarySearchFunc(b.Records, &Record{ID: id}, compareRecords); found {
		return b.Records[i]
	}
	return nil
}

// Portable returns the bundle with each record in its Portable form.
func (b Bundle) Portable() Bundle {
	records := make([]*Record, len(b.Records))
	for i, r := range b.Records {
		records[i] = r.Portable()
	}
	return Bundle{records, b.Unknowns}
}

// Emit writes the bundle as canonical JSON.
func (b Bundle) Emit(w io.Writer) {
	members := b.derive()
	members["records"] = canon.Array[*Record](b.Records)
	members["unknowns"] = canon.Array[canon.Value](b.Unknowns)
	members.Emit(w)
}

var derivedLists = []string{"artifacts", "captures", "environments", "providers", "scenarios"}

func (b Bundle) derive() canon.Object {
	var artifacts, providers, environments, scenarios, captures canon.Array[canon.Value]
	for _, r := range b.Records {
		providers = append(providers, canon.MustMarshal(r.Provider))
		if r.Subject != nil {
			artifacts = append(artifacts, canon.MustMarshal(r.Subject.Artifact))
		}
		if !r.Environment.IsNull() {
			environments = append(environments, r.Environment)
		}
		id := canon.Quote(string(r.ID))
		if r.Authority == controlledReplay {
			scenarios = append(scenarios, canon.Join(canon.Object{"evidence_id": id, "operation": canon.Quote(r.Operation), "authority": canon.Quote(r.Authority)}))
		}
		if r.PredicateType == processCapture {
			captures = append(captures, canon.Join(canon.Object{"evidence_id": id, "predicate_type": canon.Quote(r.PredicateType)}))
		}
	}
	return canon.Object{
		"artifacts": distinct(artifacts), "providers": distinct(providers), "environments": distinct(environments),
		"scenarios": scenarios, "captures": captures,
	}
}

func distinct(values canon.Array[canon.Value]) canon.Array[canon.Value] {
	slices.SortFunc(values, func(a, b canon.Value) int { return bytes.Compare(a, b) })
	return slices.CompactFunc(values, canon.Value.Equal)
}

func compareRecords(a, b *Record) int { return cmp.Compare(a.ID, b.ID) }

type unknownKey struct {
	id       string
	revision float64
}

func keyOfUnknown(unknown canon.Value) unknownKey {
	revision, _ := strconv.ParseFloat(unknown.Get("revision").String(), 64)
	return unknownKey{unknown.Get("unknown_id").Text(), revision}
}

func (k unknownKey) compare(other unknownKey) int {
	return cmp.Or(cmp.Compare(k.id, other.id), cmp.Compare(k.revision, other.revision))
}
