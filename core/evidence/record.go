package evidence

import (
	"io"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// ID is "ev_" and the SHA-256 of a record, less its id and its subject's name and path.
type ID string

// Values of a record's enumerated members.
const (
	Analysis        = "rea.analysis" // the predicate of an answer
	Observed        = "observed"
	Derived         = "derived"
	ShippedArtifact = "shipped-artifact"
)

// ReplaySentence ends the limitations of a replayed record. It is for display:
// it is outside the hash, and never enters a bundle or a snapshot.
const ReplaySentence = "Loaded from a local REA analysis snapshot; this call did not re-run the provider."

// EditedSentence is a hashed limitation of every answer given after a mutation.
const EditedSentence = "The analysis was edited in this session, so this answer may differ from one about the untouched binary."

// Answer is the part of a record that a provider supplies.
type Answer struct {
	Result      canon.Value // normalized_result
	Raw         canon.Value // raw_result; nil is null
	Limitations []string
	Coverage    canon.Value // relationship_coverage; nil is null
	Locations   canon.Value // an array; nil is empty
}

// Subject is the binary that a record is about.
type Subject struct {
	Name      string `json:"name"`
	LocalPath string `json:"local_path"`
	Artifact

	// here means that LocalPath is a path on this machine, and did not come from a file.
	here bool
}

// Artifact is the hashed part of a Subject.
type Artifact struct {
	Digest       Digest  `json:"digest"`
	Format       string  `json:"format"`
	Architecture *string `json:"architecture"` // nil for a file that holds no machine code
}

// Digest is a file's hash.
type Digest struct {
	SHA256 string `json:"sha256"`
}

// SubjectOf returns the subject that stands for a target.
func SubjectOf(t target.Target) *Subject {
	return &Subject{t.Name(), t.Path, Artifact{Digest{t.SHA256}, t.Format, &t.Architecture}, true}
}

// Is reports whether the artifact is the given target.
func (a Artifact) Is(id target.Identity) bool {
	return a.Digest.SHA256 == id.SHA256 && a.Format == id.Format && a.Architecture != nil && *a.Architecture == id.Architecture
}

// Record is one Evidence record. Records are shared, so never modify one.
type Record struct {
	ID            ID
	Subject       *Subject // may be nil
	Provider      profile.Provider
	Profile       *profile.Profile // may be nil
	PredicateType string
	Operation     string
	Parameters    canon.Value
	Answer
	Confidence  string
	Authority   string
	Environment canon.Value // nil is null
	Links       []string

	// Replayed means that the record came from a cache, and shows ReplaySentence.
	Replayed bool
	// Handle names the open target that a session answered about. It is in no id and no file.
	Handle string
	// Notice is what the user should know of the call, such as where its edit was kept. It too is in no id and no file.
	Notice string
}

// Seal gives a record its id. An empty predicate and authority are those of an answer.
func Seal(r Record) *Record {
	if r.PredicateType == "" {
		r.PredicateType, r.Authority = Analysis, ShippedArtifact
	}
	if r.Locations == nil {
		r.Locations = canon.Value("[]")
	}
	r.Result, r.Raw, r.Coverage, r.Environment = r.Result.OrNull(), r.Raw.OrNull(), r.Coverage.OrNull(), r.Environment.OrNull()
	r.ID = idOf(r.hashed())
	return &r
}

func idOf(hashed canon.Object) ID { return ID("ev_" + canon.Digest(hashed)) }

func (r *Record) hashed() canon.Object {
	subject := canon.Null
	if r.Subject != nil {
		subject = canon.MustMarshal(r.Subject.Artifact)
	}
	return canon.Object{
		"subject":               subject,
		"provider":              canon.MustMarshal(r.Provider),
		"analysis_profile":      canon.MustMarshal(r.Profile),
		"predicate_type":        canon.Quote(r.PredicateType),
		"operation":             canon.Quote(r.Operation),
		"parameters":            r.Parameters,
		"raw_result":            r.Raw,
		"normalized_result":     r.Result,
		"confidence":            canon.Quote(r.Confidence),
		"authority":             canon.Quote(r.Authority),
		"environment":           r.Environment,
		"limitations":           canon.MustMarshal(r.Limitations),
		"relationship_coverage": r.Coverage,
		"locations":             r.Locations,
		"evidence_links":        canon.MustMarshal(r.Links),
	}
}

// Emit writes the record as canonical JSON.
func (r *Record) Emit(w io.Writer) {
	members := r.hashed()
	members["evidence_id"] = canon.Quote(string(r.ID))
	members["subject"] = canon.MustMarshal(r.Subject)
	if r.Replayed {
		members["limitations"] = canon.MustMarshal(r.ShownLimitations())
	}
	members.Emit(w)
}

// MarshalJSON returns the record as canonical JSON.
func (r *Record) MarshalJSON() ([]byte, error) { return canon.Join(r), nil }

// ShownLimitations returns the limitations, followed by ReplaySentence for a replay.
func (r *Record) ShownLimitations() []string {
	if r.Replayed {
		return append(slices.Clone(r.Limitations), ReplaySentence)
	}
	return r.Limitations
}

// Portable returns the record as a file holds it: with the target's name in place
// of its path. A record that came from a file stays as it came. The id is the same.
func (r *Record) Portable() *Record {
	if r.Subject == nil || !r.Subject.here {
		return r
	}
	portable := *r
	portable.Subject = &Subject{Name: r.Subject.Name, LocalPath: r.Subject.Name, Artifact: r.Subject.Artifact}
	return &portable
}

// Rebound returns the record under the name and path of a target. Its id is the same.
func (r *Record) Rebound(t target.Target) *Record {
	rebound := *r
	if r.Subject != nil {
		rebound.Subject = &Subject{t.Name(), t.Path, r.Subject.Artifact, true}
	}
	return &rebound
}

// Edited reports whether the answer was given after a mutation.
func (r *Record) Edited() bool { return slices.Contains(r.Limitations, EditedSentence) }
