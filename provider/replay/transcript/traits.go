package transcript

import (
	"maps"
	"slices"

	"github.com/rea-conform/rea/core/ops"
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
