package ops

import (
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/result"
)

// Place says whether a parameter stands for an address in the binary.
type Place int

// Either kind of place may be given as an offset, such as main+0x1c.
const (
	NoPlace          Place = iota
	ProviderResolves       // the provider takes names too
	AddressOnly            // the provider takes only an address, so rea looks a name up first
)

// isAddress reports whether text is an address, or is sure to stand for one.
func isAddress(text string) bool {
	_, err := result.ParseAddress(text)
	_, _, relative := lookup.SplitOffset(strings.TrimSuffix(text, ")"))
	_, generated := lookup.GeneratedAddress(text)
	return err == nil || relative || generated
}

// RewritePlaces returns normalized parameters with each address, and each name that stands for one, passed through rewrite.
func (op Operation) RewritePlaces(parameters canon.Value, rewrite func(param Param, text string) string) canon.Value {
	for _, param := range op.Params {
		given := parameters.Get(param.Name)
		if given == nil || param.Place == NoPlace {
			continue
		}
		var rewritten canon.Node
		switch param.Kind {
		case TextList:
			var list canon.Array[canon.Value]
			for _, element := range given.Elements() {
				list = append(list, canon.Quote(rewrite(param, element.Text())))
			}
			rewritten = list
		case NameMap:
			names := canon.Object{}
			for key, name := range given.Members() {
				names[key] = name
			}
			for key, name := range given.Members() {
				// Of two spellings of one address, the second stays as it is and so fails alone.
				if next := rewrite(param, key); names[next] == nil {
					delete(names, key)
					names[next] = name
				}
			}
			rewritten = names
		default:
			rewritten = canon.Quote(rewrite(param, given.Text()))
		}
		parameters = parameters.With(param.Name, canon.Join(rewritten))
	}
	return parameters
}

// WithoutFile returns normalized parameters in which no address is written with the name of its file.
func (op Operation) WithoutFile(parameters canon.Value, fileName string) canon.Value {
	return op.RewritePlaces(parameters, func(_ Param, text string) string { return lookup.WithoutFile(text, fileName) })
}
