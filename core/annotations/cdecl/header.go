package cdecl

import (
	"errors"
	"fmt"
	"strings"
)

// ParseHeader splits C text, such as a header file, into its declarations. It passes over
// #include and include guards, and writes out each constant of a #define where it is used.
func ParseHeader(text string) ([]Declaration, error) {
	text, err := preprocess(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(text))
	if err != nil {
		return nil, err
	}
	var declarations []Declaration
	for at, line := 0, 1; ; {
		t := nextToken(text, at)
		if t.text == "" {
			break
		}
		line += strings.Count(text[at:t.start], "\n")
		if at = t.end(); t.text == ";" {
			continue
		}
		d, bad := ReadDeclaration(text[t.start:], line)
		if bad != nil {
			return nil, bad
		}
		at = t.start + len(d.Text)
		line += strings.Count(d.Text, "\n")
		declarations = append(declarations, d)
	}
	if len(declarations) == 0 {
		return nil, errors.New("the text declares no type")
	}
	return declarations, nil
}

// These bound what macros can make of a text.
const (
	maxMacroBytes    = 64 << 10
	maxExpandedBytes = 16 << 20
)

// preprocess keeps every line in its place.
func preprocess(text string) (string, error) {
	macros, copied := map[string]string{}, 0
	var out strings.Builder
	tokens := tokenize(text)
	for i, t := range tokens {
		replacement, replaced := macros[t.text]
		fail := func(err error) (string, error) { return "", &LineError{1 + strings.Count(text[:t.start], "\n"), err} }
		if t.text[0] == '#' {
			words := tokenize(t.text[1:])
			directive, name := textAt(words, 0), textAt(words, 1)
			isGuard := directive == "ifndef" && Normalized(strings.TrimPrefix(textAt(tokens, i+1), "#")) == "define "+name
			switch {
			case directive == "include", directive == "endif", directive == "pragma" && name == "once", isGuard:
			case directive == "define" && isIdentifier(name) && !strings.HasPrefix(t.text[1+words[1].end():], "(") && !strings.HasSuffix(t.text, `\`):
				size := 0
				for j := 2; j < len(words); j++ {
					if value, known := macros[words[j].text]; known {
						words[j].text = value
					}
					size += len(words[j].text)
				}
				if size > maxMacroBytes {
					return fail(fmt.Errorf("the macro %.60s is longer than the limit of %d KiB", name, maxMacroBytes>>10))
				}
				macros[name] = spaced(words[2:])
			case directive == "pragma" && name == "pack":
				return fail(errors.New("#pragma pack is not read; write __attribute__((packed)) on the struct"))
			default:
				return fail(fmt.Errorf("%.60q needs a C preprocessor; pass the text through `cc -E -P` first", t.text))
			}
			replaced = true
		}
		if replaced {
			out.WriteString(text[copied:t.start] + replacement)
			copied = t.end()
		}
		if out.Len() > maxExpandedBytes {
			return fail(fmt.Errorf("the macros make the text longer than the limit of %d MiB", maxExpandedBytes>>20))
		}
	}
	return out.String() + text[copied:], nil
}
