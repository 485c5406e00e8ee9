// Package pseudocode takes the accidents of a decompiler's naming out of its text.
package pseudocode

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

var (
	// Literals are matched so that a name inside one is passed over.
	variablePattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\b[a-zA-Z]*Var\d+\b`)
	})
	declarationPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^  \w[\w :<>,]* [*(]*[a-zA-Z]*Var\d+\)?(?: ?\[\d+\])*;$`)
	})
)

// NumberVariables numbers the decompiler's variables (iVar1, puVar2) by first
// use and sorts their declarations, so that texts that differ only in those
// numbers become equal.
func NumberVariables(pseudocode string) string {
	names := map[string]string{}
	rename := func(token string) string {
		if token[0] == '"' || token[0] == '\'' {
			return token
		}
		if names[token] == "" {
			names[token] = strings.TrimRight(token, "0123456789") + strconv.Itoa(len(names)+1)
		}
		return names[token]
	}
	var statements, declarations []string
	for line := range strings.SplitSeq(pseudocode, "\n") {
		switch {
		case !strings.Contains(line, "Var"):
			statements = append(statements, line)
		case !strings.HasPrefix(line, "  return ") && !strings.Contains(line, "=") && declarationPattern().MatchString(line):
			declarations = append(declarations, line)
		default:
			statements = append(statements, variablePattern().ReplaceAllStringFunc(line, rename))
		}
	}
	for i, line := range declarations {
		declarations[i] = variablePattern().ReplaceAllStringFunc(line, rename)
	}
	slices.Sort(declarations)
	return strings.Join(append(declarations, statements...), "\n")
}
