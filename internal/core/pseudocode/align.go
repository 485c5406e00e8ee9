package pseudocode

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rea-conform/rea/internal/plumbing/linediff"
)

// Span is a run of addresses. End is exclusive.
type Span struct{ Start, End uint64 }

// Places is what is known about the addresses in two builds of a function. The zero value knows nothing.
type Places struct {
	Old, New Span // the function's code
	// Counterpart returns the old address of the thing at a new one.
	Counterpart func(address uint64) (old uint64, known bool)
	// Differ reports whether an old and a new address are known to hold different things.
	Differ func(older, newer uint64) bool
}

// Alignment gives the names that a decompiler made up in a new text the spelling that they have in an old one.
// No two names become one, so a line that uses another variable or another label still differs.
type Alignment struct {
	places  Places
	oldText string
	inOld   map[string]bool
	renamed map[string]string
	taken   map[string]bool // the values of renamed
}

// Align pairs the names that stand in the same places of the lines that are otherwise equal.
func Align(before, after string, places Places) *Alignment {
	a := &Alignment{places: places, oldText: before, inOld: map[string]bool{}, renamed: map[string]string{}, taken: map[string]bool{}}
	replaceWords(before, func(word string) string {
		a.inOld[word] = true
		return ""
	})
	for _, p := range rankPairs(blank(before, places.Old), blank(after, places.New)) {
		older, _ := readName(p.older, places.Old)
		newer, _ := readName(p.newer, places.New)
		if a.renamed[p.newer] == "" && !a.taken[p.older] && !a.differ(older.address, newer.address) {
			a.renamed[p.newer], a.taken[p.older] = p.older, true
		}
	}
	return a
}

func (a *Alignment) differ(older, newer uint64) bool {
	return a.places.Differ != nil && older != 0 && a.places.Differ(older, newer)
}

// Rename respells any text about the new build.
func (a *Alignment) Rename(text string) string { return replaceWords(text, a.rename) }

// Code is Rename for a whole function, whose declarations it also puts in the old order.
func (a *Alignment) Code(text string) string {
	olds, lines := strings.Split(a.oldText, "\n"), strings.Split(a.Rename(text), "\n")
	start, end := declarations(olds)
	order := map[string]int{}
	for i, line := range olds[start:end] {
		order[line] = i + 1
	}
	start, end = declarations(lines)
	for i := start + 1; i < end; i++ {
		order[lines[i]] = cmp.Or(order[lines[i]], order[lines[i-1]])
	}
	slices.SortStableFunc(lines[start:end], func(x, y string) int { return order[x] - order[y] })
	return strings.Join(lines, "\n")
}

func (a *Alignment) rename(word string) string {
	if to := a.renamed[word]; to != "" {
		return to
	}
	n, generated := readName(word, a.places.New)
	to := word
	if n.address != 0 && a.places.Counterpart != nil {
		// A plain number is taken for an address only if the old text has its counterpart instead.
		old, known := a.places.Counterpart(n.address)
		if moved := withAddress(word, n.address, old); known && !a.taken[moved] && (generated || a.inOld[moved] && !a.inOld[word]) {
			a.renamed[word], a.taken[moved] = moved, true
			return moved
		}
	}
	if !generated {
		return word
	}
	if a.taken[word] || a.inOld[word] && a.differ(n.address, n.address) {
		to += "_new"
	}
	a.renamed[word], a.taken[to] = to, true
	return to
}

// blanked is a text with its generated names taken out.
type blanked struct {
	lines []string
	names [][]string // of each line
}

func blank(text string, code Span) (b blanked) {
	for line := range strings.SplitSeq(text, "\n") {
		var names []string
		// A check around some lines indents them, and should not hide them.
		b.lines = append(b.lines, replaceWords(strings.TrimSpace(line), func(word string) string {
			if n, generated := readName(word, code); generated {
				names = append(names, word)
				return "\x00" + n.class
			}
			return word
		}))
		b.names = append(b.names, names)
	}
	return b
}

type namePair struct{ older, newer string }

// rankPairs lists the pairs of names that stand in one place, those that do so most often first.
func rankPairs(before, after blanked) (pairs []namePair) {
	votes := map[namePair]int{}
	_, firstStatement := declarations(before.lines)
	vote := func(o, n int) {
		weight := 4
		if o < firstStatement { // declarations of one type all look alike
			weight = 1
		}
		for i := range min(len(before.names[o]), len(after.names[n])) {
			p := namePair{before.names[o][i], after.names[n][i]}
			if votes[p] == 0 {
				pairs = append(pairs, p)
			}
			votes[p] += weight
		}
	}
	o, n := 0, 0
	var changed [][2]int
	last := linediff.Change{Start: len(before.lines), End: len(before.lines), ReplStart: len(after.lines), ReplEnd: len(after.lines)}
	for _, c := range append(linediff.Changes(before.lines, after.lines), last) {
		for ; o < c.Start; o, n = o+1, n+1 {
			vote(o, n)
		}
		for i := 0; c.End-c.Start == c.ReplEnd-c.ReplStart && i < c.End-c.Start; i++ {
			changed = append(changed, [2]int{c.Start + i, c.ReplStart + i})
		}
		o, n = c.End, c.ReplEnd
	}
	slices.SortStableFunc(pairs, func(x, y namePair) int { return votes[y] - votes[x] })
	// A name that only a changed line has is paired last, if the line has names of the same classes.
	for _, at := range changed {
		if slices.Equal(classesIn(before.lines[at[0]]), classesIn(after.lines[at[1]])) {
			vote(at[0], at[1])
		}
	}
	return pairs
}

func classesIn(blankedLine string) []string {
	classes := strings.Split(blankedLine, "\x00")[1:]
	for i, rest := range classes {
		if end := strings.IndexFunc(rest, func(r rune) bool { return r != '#' && !isWordByte(byte(r)) }); end >= 0 {
			classes[i] = rest[:end]
		}
	}
	return classes
}

// declarations finds the lines that declare a function's variables: those between its brace and the first empty line.
func declarations(lines []string) (start, end int) {
	start = slices.Index(lines, "{") + 1
	for end = start; start > 0 && end < len(lines) && strings.HasSuffix(lines[end], ";") && !strings.Contains(lines[end], "="); {
		end++
	}
	if start == 0 || end+1 >= len(lines) || strings.TrimSpace(lines[end]) != "" {
		return 0, 0
	}
	return start, end
}
