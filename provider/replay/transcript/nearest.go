package transcript

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/profile"
)

type missDetails struct {
	ProviderID string `json:"provider_id"`
	Operation  string `json:"operation"`
	Reason     string `json:"reason"`
	// Nearest leads from the nearest recording (old) to the question (new).
	Nearest []profile.Change `json:"nearest"`
}

const notRecorded = "not_recorded"

// IsMiss reports whether an error came from Miss, in this process or another.
func IsMiss(e *fault.Error) bool { return e != nil && e.Details.Get("reason").Text() == notRecorded }

// Miss returns the error for a question that has no recording. It names the
// nearest one, and the fields in which that differs.
func (r *Recording) Miss(q Question) *fault.Error {
	near, err := r.Near(q)
	if err != nil {
		return fault.From(err)
	}
	message := fmt.Sprintf("There is no recording of %s.", q)
	details := missDetails{ProviderID: "replay", Operation: q.Operation, Reason: notRecorded}
	if nearest := nearest(near, q); nearest != nil {
		details.Nearest = differences(nearest.Question, q)
		var fields []string
		for _, change := range details.Nearest {
			fields = append(fields, fmt.Sprintf("%.80s", change.Field))
		}
		message += fmt.Sprintf(" The nearest is %s, which differs in %s.", nearest.Question, strings.Join(fields, ", "))
	}
	return fault.New(fault.CapabilityUnavailable, "%s", message).
		Remedy("Ask a recorded question, or ask a live provider with --record to add this one.").With(details)
}

func differences(recorded, asked Question) (changes []profile.Change) {
	if recorded.Operation != asked.Operation {
		changes = append(changes, profile.Change{Field: "operation", Old: canon.Quote(recorded.Operation), New: canon.Quote(asked.Operation)})
	}
	if recorded.State != asked.State {
		changes = append(changes, profile.Change{Field: "edits", Old: canon.Quote(string(recorded.State)), New: canon.Quote(string(asked.State))})
	}
	return append(changes, profile.DiffMembers("parameters.", recorded.Parameters, asked.Parameters)...)
}

// nearest prefers the same operation, then the fewest differing fields, then the closest spelling.
func nearest(lines []*Line, q Question) (best *Line) {
	const maxCompared = 128 // bytes of each value; the distance is quadratic
	var candidates, others []*Line
	for _, e := range lines {
		if e.Operation == q.Operation {
			candidates = append(candidates, e)
		} else {
			others = append(others, e)
		}
	}
	if candidates == nil {
		candidates = others
	}
	var bestFields, bestSpelling int
	for _, e := range candidates {
		changes, spelling := differences(e.Question, q), 0
		if best != nil && len(changes) > bestFields {
			continue
		}
		for _, c := range changes {
			spelling += levenshtein.ComputeDistance(string(c.Old[:min(len(c.Old), maxCompared)]), string(c.New[:min(len(c.New), maxCompared)]))
		}
		if best == nil || cmp.Or(len(changes)-bestFields, spelling-bestSpelling, e.Compare(best.Question)) < 0 {
			best, bestFields, bestSpelling = e, len(changes), spelling
		}
	}
	return best
}
