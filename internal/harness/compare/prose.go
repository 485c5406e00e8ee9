package compare

import (
	"slices"
	"strings"

	"github.com/rea-conform/rea/conform/diff"
	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/result"
)

// isProse reports whether two strings under a member's name are wordings of one thing.
func isProse(name, before, after string) bool {
	switch name {
	case "detail":
		return !isNote(before) && !isNote(after)
	case "reason":
		return !isNote(before) && !isNote(after) && !isEnum(before) && !isEnum(after)
	}
	return false
}

func isEnum(text string) bool { return !strings.Contains(text, " ") }

func isErrorProse(name string) bool {
	return name == "message" || name == "remediation" || name == "details" || name == "retryable"
}

func isNote(sentence string) bool { return note(sentence) != "" }

// note returns what a sentence observes about one answer, or "" if it is fixed prose.
func note(sentence string) string {
	// A composed answer puts the provider's name and version in front.
	if at := strings.Index(sentence, result.NotePrefix); at == 0 || at > 0 && strings.HasSuffix(sentence[:at], ": ") {
		return sentence[at:]
	}
	// Other implementations do not mark their notes, but fixed prose names no address.
	for _, rest := range strings.Split(sentence, "0x")[1:] {
		if rest != "" && strings.ContainsAny(rest[:1], "0123456789abcdef") {
			return sentence
		}
	}
	return ""
}

func isSentenceList(name string, before, after canon.Value) bool {
	holdsSentences := func(list canon.Value) bool {
		return list == nil || list.IsArray() && !slices.ContainsFunc(list.Elements(), func(v canon.Value) bool { return !v.IsString() })
	}
	return (name == "limitations" || name == "diagnostics") && holdsSentences(before) && holdsSentences(after)
}

type sentence struct {
	index int
	value canon.Value
	key   string
}

// sentences compares the notes in two lists, and their fixed prose, apart. The order of either means nothing.
func (w *walker) sentences(before, after canon.Value) {
	beforeNotes, beforeProse := sortSentences(before)
	afterNotes, afterProse := sortSentences(after)
	if changes := w.unmatched(diff.Observation, beforeNotes, afterNotes) + w.unmatched(diff.Prose, beforeProse, afterProse); changes == 0 {
		w.add(diff.Prose, diff.Difference{Old: before, New: after})
	}
}

func sortSentences(list canon.Value) (notes, prose []sentence) {
	for i, value := range list.Elements() {
		if observed := note(value.Text()); observed != "" {
			notes = append(notes, sentence{i, value, observed})
		} else {
			prose = append(prose, sentence{i, value, value.Text()})
		}
	}
	return notes, prose
}

// unmatched reports the sentences that only one side has, and returns how many differences that makes.
func (w *walker) unmatched(kind diff.Kind, before, after []sentence) int {
	removed, added := without(before, after), without(after, before)
	for i := range max(len(removed), len(added)) {
		var d diff.Difference
		var index int
		if i < len(removed) {
			d.Old, index = removed[i].value, removed[i].index
		}
		if i < len(added) {
			d.New, index = added[i].value, added[i].index
		}
		w.element(index, func() { w.add(kind, d) })
	}
	return max(len(removed), len(added))
}

func without(all, others []sentence) []sentence {
	spare := map[string]int{}
	for _, s := range others {
		spare[s.key]++
	}
	return slices.DeleteFunc(slices.Clone(all), func(s sentence) bool {
		spare[s.key]--
		return spare[s.key] >= 0
	})
}
