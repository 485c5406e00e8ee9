package snapshot

import (
	"fmt"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/target"
)

// Difference is one thing in which a snapshot and the active binary disagree.
type Difference struct {
	Field    string      `json:"field"`
	Snapshot canon.Value `json:"snapshot"`
	Active   canon.Value `json:"active"`
}

func (s *Snapshot) isFor(id target.Identity, p profile.Profile) bool {
	return id == s.target && p.Digest == s.binding.Profile.Digest
}

// Match returns a profile_mismatch error unless the snapshot was made for exactly this target and profile.
func (s *Snapshot) Match(id target.Identity, p profile.Profile) error {
	if s.isFor(id, p) {
		return nil
	}
	changes := profile.DiffMembers("target.", canon.MustMarshal(s.target), canon.MustMarshal(id))
	changes = append(changes, profile.Diff(s.binding.Profile, p)...)
	differences, fields := make([]Difference, len(changes)), make([]string, len(changes))
	for i, change := range changes {
		differences[i], fields[i] = Difference{change.Field, change.Old, change.New}, change.Field
	}
	const maxNamed = 4
	if more := len(fields) - maxNamed; more > 1 {
		fields = append(fields[:maxNamed], fmt.Sprintf("%d more", more))
	}
	remedy := "Use a new snapshot file, or the binary and provider that made this one."
	if id == s.target {
		remedy = "Run `rea snapshot upgrade OLD NEW --target PATH` to ask its questions again into a new file, or read its answers as they are with " +
			target.DigestPrefix + id.SHA256 + " as the target."
	}
	return fault.New(fault.IntegrityMismatch, "Analysis snapshot profile_mismatch: target, provider, or analysis profile does not match the active binary. They differ in %s.", strings.Join(fields, ", ")).
		Remedy("%s The file was left as it is.", remedy).
		With(struct {
			Reason         string       `json:"reason"`
			SnapshotDigest string       `json:"snapshot_profile_digest"`
			ActiveDigest   string       `json:"active_profile_digest"`
			Differences    []Difference `json:"differences"`
		}{"profile_mismatch", s.binding.Profile.Digest, p.Digest, differences})
}
