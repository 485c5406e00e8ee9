// Package evidence holds content-addressed records of answers, and bundles of them.
package evidence

import (
	"errors"
	"fmt"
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
	return &Subject{t.Name(), t.Path, Artifact{Digest{t.SHA256}, t.Format, &t.Architecture}}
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

// Rebound returns the record under the name and path of a target. Its id is the same.
func (r *Record) Rebound(t target.Target) *Record {
	rebound := *r
	if r.Subject != nil {
		rebound.Subject = &Subject{t.Name(), t.Path, r.Subject.Artifact}
	}
	return &rebound
}

// Edited reports whether the answer was given after a mutation.
func (r *Record) Edited() bool { return slices.Contains(r.Limitations, EditedSentence) }

// Parse reads a record and verifies its id. The record shares v's memory.
// A replay sentence that is outside the hash is set aside.
func Parse(v canon.Value) (*Record, error) { return new(parser).parse(v) }

// parser remembers the last profile, which the records of a file mostly share.
type parser struct {
	profileText canon.Value
	profile     *profile.Profile
}

func (p *parser) parse(v canon.Value) (*Record, error) {
	var r Record
	var profileText canon.Value
	err := v.Split(
		canon.F("evidence_id", (*string)(&r.ID)), canon.F("subject", &r.Subject), canon.F("provider", &r.Provider),
		canon.F("analysis_profile", &profileText), canon.F("predicate_type", &r.PredicateType), canon.F("operation", &r.Operation),
		canon.F("parameters", &r.Parameters), canon.F("raw_result", &r.Raw), canon.F("normalized_result", &r.Result),
		canon.F("confidence", &r.Confidence), canon.F("authority", &r.Authority), canon.F("environment", &r.Environment),
		canon.F("limitations", &r.Limitations), canon.F("relationship_coverage", &r.Coverage), canon.F("locations", &r.Locations),
		canon.F("evidence_links", &r.Links),
	)
	if err != nil {
		return nil, err
	}
	if !profileText.IsNull() {
		if !profileText.Equal(p.profileText) {
			parsed, err := profile.Parse(profileText)
			if err != nil {
				return nil, fmt.Errorf("analysis_profile: %w", err)
			}
			p.profileText, p.profile = profileText, &parsed
		}
		r.Profile = p.profile
	}
	if err := r.checkShape(); err != nil {
		return nil, err
	}
	if err := r.verifyID(); err != nil {
		return nil, err
	}
	return &r, nil
}

var (
	confidences = []string{Observed, Derived, "inferred"}
	authorities = []string{ShippedArtifact, controlledReplay, "historical-reference", "external-service", "analyst-inference"}
)

func (r *Record) checkShape() error {
	switch {
	case !slices.Contains(confidences, r.Confidence):
		return fmt.Errorf("confidence: %.40q is not one of %v", r.Confidence, confidences)
	case !slices.Contains(authorities, r.Authority):
		return fmt.Errorf("authority: %.40q is not one of %v", r.Authority, authorities)
	case r.Operation == "" || r.PredicateType == "":
		return errors.New("operation and predicate_type must not be empty")
	case r.Subject != nil && !canon.IsDigest(r.Subject.Digest.SHA256):
		return errors.New("subject: the digest is not a SHA-256 in lowercase hex")
	case r.Profile != nil && r.Profile.Provider != r.Provider:
		return errors.New("analysis_profile: its provider is not the record's")
	case !r.Parameters.IsObject():
		return errors.New("parameters: must be an object")
	case !r.Locations.IsArray():
		return errors.New("locations: must be an array")
	case !r.Coverage.IsNull() && !r.Coverage.IsObject():
		return errors.New("relationship_coverage: must be an object or null")
	case r.Environment.IsNull():
		return nil
	}
	var member canon.Value
	if err := r.Environment.Split(canon.F("id", &member), canon.F("platform", &member), canon.F("architecture", &member), canon.F("isolation", &member)); err != nil {
		return fmt.Errorf("environment: %w", err)
	}
	return nil
}

func (r *Record) verifyID() error {
	if idOf(r.hashed()) == r.ID {
		return nil
	}
	if last := len(r.Limitations) - 1; last >= 0 && r.Limitations[last] == ReplaySentence {
		if r.Limitations = r.Limitations[:last]; idOf(r.hashed()) == r.ID {
			return nil
		}
	}
	older := r.hashed()
	delete(older, "relationship_coverage")
	if r.Coverage.IsNull() && idOf(older) == r.ID {
		return errors.New("evidence_id: it was computed as by rea 6.5.0, which left a null relationship_coverage out of the hash; the record is unaltered, but must be made again")
	}
	return fmt.Errorf("evidence_id: %.67s is not the hash of the record's content", r.ID)
}
