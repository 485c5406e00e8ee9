package evidence

import (
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
)

// Parse reads a record and verifies its id. The record shares v's memory.
// A replay sentence that is outside the hash is set aside.
func Parse(v canon.Value) (*Record, error) {
	r, err := new(parser).parse(v)
	return r, BlameFormat(v, err)
}

var formatMember = regexp.MustCompile(`[{,]"evidence_format":([2-9]|[1-9][0-9]+)[,}]`)

// BlameFormat returns err, which says why v did not parse, unless the cause is that a later rea wrote v.
func BlameFormat(v canon.Value, err error) error {
	if err == nil {
		return nil
	}
	// Quotes in strings are escaped, so this finds the member at any depth, and no text.
	if found := formatMember.FindSubmatch(v); found != nil {
		return fault.New(fault.IntegrityMismatch, "it has evidence_format %.9s, which rea 6.10 and later write with other ids; this rea reads the format of rea 6.7.0", found[1]).
			Remedy("Open it with the rea that wrote it, or ask its questions again into a new file.")
	}
	return err
}

// ParseReply is Parse for a record that was given in a reply and is handed back, so that its path stays out of files.
func ParseReply(v canon.Value) (*Record, error) {
	r, err := Parse(v)
	if err == nil && r.Subject != nil {
		r.Subject.here = true
	}
	return r, err
}

// parser remembers the last profile, which the records of a file mostly share.
type parser struct {
	profileText canon.Value
	profile     *profile.Profile
}

func (p *parser) parse(v canon.Value) (*Record, error) {
	var r Record
	var profileText canon.Value
	err := v.Split(
		canon.Member("evidence_id", (*string)(&r.ID)), canon.Member("subject", &r.Subject), canon.Member("provider", &r.Provider),
		canon.Member("analysis_profile", &profileText), canon.Member("predicate_type", &r.PredicateType), canon.Member("operation", &r.Operation),
		canon.Member("parameters", &r.Parameters), canon.Member("raw_result", &r.Raw), canon.Member("normalized_result", &r.Result),
		canon.Member("confidence", &r.Confidence), canon.Member("authority", &r.Authority), canon.Member("environment", &r.Environment),
		canon.Member("limitations", &r.Limitations), canon.Member("relationship_coverage", &r.Coverage), canon.Member("locations", &r.Locations),
		canon.Member("evidence_links", &r.Links),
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
	if err := r.Environment.Split(canon.Member("id", &member), canon.Member("platform", &member), canon.Member("architecture", &member), canon.Member("isolation", &member)); err != nil {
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
