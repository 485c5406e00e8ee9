package builtin

import (
	"fmt"

	"github.com/rea-conform/rea/core/annotations"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/provider/builtin/internal/objfile"
	"github.com/rea-conform/rea/provider/builtin/internal/program"
)

// givenNames are the names of one set of annotations.
type givenNames struct {
	set   *annotations.Set
	names map[uint64]string
}

// namesUnder returns the names that a set gives, or says which of its entries lie outside the image.
func (a *analysis) namesUnder(set *annotations.Set, image *objfile.Image) (map[uint64]string, error) {
	if set.Len() == 0 {
		return nil, nil
	}
	if last := a.given.Load(); last != nil && last.set == set {
		return last.names, nil
	}
	names := map[uint64]string{}
	var problems []annotations.Problem
	for _, fact := range set.Facts() {
		if fact.Address.Space != "" || image.SectionAt(fact.Address.Offset) == nil {
			problems = append(problems, annotations.Problem{ID: fact.String(), Reason: fmt.Sprintf("%s is in no segment.", fact.Address)})
		} else if name := set.NameAt(fact.Address); name != "" {
			names[fact.Address.Offset] = name
		}
	}
	if problems != nil {
		return nil, annotations.Inapplicable(problems...)
	}
	a.given.Store(&givenNames{set, names})
	return names, nil
}

// comments lists the annotated comments in a function's body.
func (q *question) comments(body *program.Body) (comments []result.Comment) {
	kinds := map[annotations.Kind]string{annotations.Comment: "comment", annotations.InlineComment: "inline"}
	for _, fact := range q.annotations.Facts() {
		if kind := kinds[fact.Kind]; kind != "" && body.Holds(fact.Address.Offset) {
			comments = append(comments, result.Comment{Address: fact.Address.String(), Kind: kind, Text: fact.Value})
		}
	}
	return comments
}
