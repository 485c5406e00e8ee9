package cli

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/ops"
)

// parameters ties an operation's parameters to a command line. Each has a flag,
// and the positional ones may instead follow the path.
type parameters []ops.Param

func (params parameters) positional() parameters {
	return slices.DeleteFunc(slices.Clone(params), func(p ops.Param) bool { return !p.Positional() })
}

func takesSeveral(p ops.Param) bool { return p.Kind == ops.TextList || p.Kind == ops.NameMap }

// usage returns the arguments after the path, as help shows them, and the most that there can be.
func (params parameters) usage() (text string, most int) {
	for _, p := range params.positional() {
		switch p.Kind {
		case ops.TextList:
			return text + " PROCEDURE...", math.MaxInt - 1
		case ops.NameMap:
			return text + " ADDRESS=NAME...", math.MaxInt - 1
		}
		text, most = text+" "+strings.ToUpper(p.Name), most+1
	}
	return text, most
}

func (params parameters) addFlags(cmd *cobra.Command) {
	for _, p := range params {
		help := p.Help
		if p.Positional() {
			help += " (in place of the argument)"
		} else if p.Enum != nil {
			help += ": " + p.Takes()
		}
		switch {
		case takesSeveral(p):
		case p.Kind == ops.Bool:
			cmd.Flags().Bool(p.Flag(), false, help)
		default: // numbers too, so that the table's own check words the error
			cmd.Flags().String(p.Flag(), strings.Trim(p.Default, `"`), help)
			completeWith(cmd, p.Flag(), p.Enum...)
		}
	}
}

// read returns the parameters that the flags and the arguments after the path give.
func (params parameters) read(cmd *cobra.Command, args []string) (canon.Value, error) {
	given := canon.Object{}
	for _, p := range params {
		var values []string
		if flag := cmd.Flags().Lookup(p.Flag()); flag != nil && flag.Changed {
			values = []string{flag.Value.String()}
		}
		switch {
		case takesSeveral(p):
			list, err := readSeveral(cmd, p, args)
			if err != nil {
				return nil, err
			}
			given[p.Name], args = list, nil
			continue
		case p.Positional() && len(args) > 0:
			values, args = append(values, args[0]), args[1:]
		}
		if values = slices.Compact(values); len(values) > 1 {
			return nil, usageError(cmd, "The %s is given twice, as %.60q and as %.60q.", p.Name, values[0], values[1])
		} else if len(values) == 1 {
			given[p.Name] = valueOf(p, values[0])
		}
	}
	return canon.Join(given), nil
}

func valueOf(p ops.Param, text string) canon.Value {
	if p.Kind == ops.Bool {
		return canon.Value(text)
	}
	base := 10 // a leading zero does not mean octal
	if strings.HasPrefix(text, "0x") {
		base = 0
	}
	if n, err := strconv.ParseInt(text, base, 64); p.Kind == ops.Int && err == nil {
		return canon.MustMarshal(n)
	}
	return canon.Quote(text)
}

func readSeveral(cmd *cobra.Command, p ops.Param, args []string) (canon.Value, error) {
	if p.Kind == ops.TextList {
		return canon.Marshal(args)
	}
	names := map[string]string{}
	for _, pair := range args {
		address, name, ok := strings.Cut(pair, "=")
		if _, repeated := names[address]; !ok || repeated {
			return nil, usageError(cmd, "Give each address once, as ADDRESS=NAME; %.60q does not fit.", pair)
		}
		names[address] = name
	}
	return canon.Marshal(names)
}

// example spells a JSON example as the arguments after the path.
func (params parameters) example(example canon.Value) string {
	var words []string
	for _, p := range params {
		for _, word := range p.Words(example.Get(p.Name)) {
			if strings.Contains(word, " ") {
				word = strconv.Quote(word)
			}
			if !p.Positional() {
				word = fmt.Sprintf("--%s %s", p.Flag(), word)
			}
			words = append(words, word)
		}
	}
	return strings.Join(words, " ")
}
