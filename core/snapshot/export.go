package snapshot

import (
	"maps"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// Export returns the table as a snapshot, with the target's share of the
// Evidence. That must hold every answer in the table. The carried bundles are
// those of imported snapshots, which are kept whole, but for damaged records.
func (t *Table) Export(id target.Identity, p profile.Profile, all evidence.Bundle, carried ...evidence.Bundle) (*Snapshot, error) {
	if t.invalidated {
		return nil, Unavailable()
	}
	bundle, err := evidence.Union(append([]evidence.Bundle{share(all, id)}, carried...)...)
	if err != nil {
		return nil, err
	}
	bundle = bundle.Sound().Portable()
	return &Snapshot{target: id, binding: p.Binding(), entries: t.entries(bundle), bundle: bundle, leftOut: slices.Collect(maps.Keys(t.leftOut))}, nil
}

// share returns the records about a target, and the unknowns that name no other
// target's record, with the subject-less records that those name.
func share(all evidence.Bundle, id target.Identity) evidence.Bundle {
	var kept evidence.Bundle
	named := map[*evidence.Record]bool{}
	for _, unknown := range all.Unknowns {
		records := recordsNamed(unknown, all)
		if !slices.ContainsFunc(records, func(r *evidence.Record) bool { return aboutAnother(r, id) }) {
			kept.Unknowns = append(kept.Unknowns, unknown)
			for _, r := range records {
				named[r] = true
			}
		}
	}
	for _, r := range all.Records {
		if named[r] || r.Subject != nil && !aboutAnother(r, id) {
			kept.Records = append(kept.Records, r)
		}
	}
	return kept
}

func recordsNamed(unknown canon.Value, all evidence.Bundle) []*evidence.Record {
	var records []*evidence.Record
	for text := range strings.SplitSeq(unknown.String(), `"`) {
		if r := all.Find(evidence.ID(text)); r != nil {
			records = append(records, r)
		}
	}
	return records
}

// aboutAnother reports whether a record is about another file, or another slice of this one.
func aboutAnother(r *evidence.Record, id target.Identity) bool {
	s := r.Subject
	return s != nil && (s.Digest.SHA256 != id.SHA256 || s.Format == id.Format && s.Architecture != nil && !s.Is(id))
}

// merged returns the entries and Evidence of both snapshots. When they do not
// all fit, the older one's entries stay.
func merged(older, newer *Snapshot) (*Snapshot, error) {
	if err := older.Match(newer.target, newer.binding.Profile); err != nil {
		return nil, err
	}
	var table Table
	table.Import(older)
	for _, entry := range newer.entries {
		table.Store(entry.QueryID, entry.Record)
	}
	for _, id := range newer.leftOut {
		if table.Lookup(id) == nil {
			table.leftOut[id] = true
		}
	}
	return table.Export(newer.target, newer.binding.Profile, evidence.Bundle{}, older.bundle, newer.bundle)
}

// Unavailable is the refusal to export or import a snapshot after a mutation.
func Unavailable() error {
	const wayOut = "Export the Evidence with export_evidence_bundle, close the target without a snapshot, and reopen it."
	return fault.New(fault.IntegrityMismatch, "Analysis snapshots are unavailable because analysis metadata may have changed. %s", wayOut).Remedy(wayOut)
}
