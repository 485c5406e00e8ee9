package baseline

import (
	"bytes"
	"iter"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// questions groups questions by the function or address that they concern. Every function is asked
// much the same, so each question is held as the number of a shape that lacks the subject.
type questions struct {
	subjects []subjectQuestions
	position map[string]int

	shapes  []transcript.Question
	numbers map[string]int32 // by Question.Key
}

type subjectQuestions struct {
	subject string
	shapes  []int32
}

// blank stands for the subject in a shape. No JSON text holds it.
var blank = []byte{0}

func (set *questions) add(subject string, q transcript.Question) {
	if set.position == nil {
		set.position, set.numbers = map[string]int{}, map[string]int32{}
	}
	q.Parameters = bytes.ReplaceAll(q.Parameters, canon.Quote(subject), blank)
	number, known := set.numbers[q.Key()]
	if !known {
		number, set.shapes = int32(len(set.shapes)), append(set.shapes, q)
		set.numbers[q.Key()] = number
	}
	at, known := set.position[subject]
	if !known {
		at, set.subjects = len(set.subjects), append(set.subjects, subjectQuestions{subject: subject})
		set.position[subject] = at
	}
	set.subjects[at].shapes = append(set.subjects[at].shapes, number)
}

func (set *questions) of(s subjectQuestions) iter.Seq[transcript.Question] {
	return func(yield func(transcript.Question) bool) {
		for _, number := range s.shapes {
			q := set.shapes[number]
			if q.Parameters = bytes.ReplaceAll(q.Parameters, blank, canon.Quote(s.subject)); !yield(q) {
				return
			}
		}
	}
}

// agenda is what to ask again: the reads in each state, and the edits that end one.
type agenda struct {
	reads map[transcript.State]*questions
	// ends holds each state that must be reached, in the order of a transcript.
	ends   []transcript.State
	edited []transcript.Question // the edits, and the reads after any
}

func (g *agenda) add(subject string, l *transcript.Line) {
	end, mutates := l.State, l.Header.Traits.Mutates(l.Operation)
	if mutates {
		end = l.Next()
	}
	if g.reads == nil {
		g.reads = map[transcript.State]*questions{}
	}
	if g.reads[end] == nil {
		g.reads[end], g.ends = &questions{}, append(g.ends, end)
	}
	if !mutates {
		g.reads[end].add(subject, l.Question)
	}
	if end != transcript.Unedited {
		g.edited = append(g.edited, l.Question)
	}
}
