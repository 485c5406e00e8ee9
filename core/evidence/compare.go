package evidence

// Comparison sorts the records of two bundles by where they are.
type Comparison struct {
	Both      []RecordSummary `json:"both"`
	LeftOnly  []RecordSummary `json:"left_only"`
	RightOnly []RecordSummary `json:"right_only"`
}

// Compare finds the records that are in both bundles, and those in only one.
func Compare(left, right Bundle) Comparison {
	var c Comparison
	for _, r := range left.Records {
		if right.Find(r.ID) != nil {
			c.Both = append(c.Both, r.Summarize())
		} else {
			c.LeftOnly = append(c.LeftOnly, r.Summarize())
		}
	}
	for _, r := range right.Records {
		if left.Find(r.ID) == nil {
			c.RightOnly = append(c.RightOnly, r.Summarize())
		}
	}
	return c
}
