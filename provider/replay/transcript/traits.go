package transcript

import (
	"cmp"
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/target"
)

// usualTraits stand in where a source declares none: one document, no cursor, and exact reads.
func usualTraits() ops.Traits {
	traits := ops.Traits{Operations: map[string]ops.Capability{}}
	for _, op := range ops.All() {
		switch {
		case op.Composed():
		case op.Mutates:
			traits.Operations[op.Name] = ops.Capability{Effects: []ops.Effect{ops.MutatesArtifact}}
		default:
			traits.Operations[op.Name] = ops.Capability{CachePolicy: ops.Snapshot}
		}
	}
	return traits
}

// merge takes in what another header of the same target and profile declares.
func (h *Header) merge(other *Header) error {
	switch {
	case other.Assumed:
	case h.Assumed:
		h.Facts, h.Traits, h.Assumed = other.Facts, other.Traits, false
	default:
		traits, disputed := mergeTraits(h.Traits, other.Traits)
		if disputed != "" {
			return fault.New(fault.IntegrityMismatch, "Two recordings of %s%s under the profile %s declare different traits for %.80s.",
				target.DigestPrefix, h.Target.SHA256, h.Profile.Short(), disputed).Remedy("Use one of the two transcripts.")
		}
		h.Traits = traits
	}
	h.Binary, h.Derived = cmp.Or(h.Binary, other.Binary), cmp.Or(h.Derived, other.Derived)
	return nil
}

// mergeTraits joins two declarations by one provider, of which one may know
// more operations. It names a trait on which they disagree, if there is one.
func mergeTraits(a, b ops.Traits) (merged ops.Traits, disputed string) {
	switch {
	case a.SeveralDocuments != b.SeveralDocuments:
		return a, "several_documents"
	case a.Cursor != b.Cursor:
		return a, "cursor"
	case a.AdmitsSource != b.AdmitsSource:
		return a, "admits_source"
	}
	merged = a
	merged.Operations = map[string]ops.Capability{}
	maps.Copy(merged.Operations, a.Operations)
	for _, name := range slices.Sorted(maps.Keys(b.Operations)) {
		old, known := a.Operations[name]
		switch added := b.Operations[name]; {
		case !known || old.Unavailable != "":
			merged.Operations[name] = added
		case added.Unavailable == "" && (old.CachePolicy != added.CachePolicy || !slices.Equal(old.Effects, added.Effects)):
			return a, name
		}
	}
	return merged, ""
}
