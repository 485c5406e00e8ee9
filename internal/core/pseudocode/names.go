package pseudocode

import (
	"strconv"
	"strings"
)

// name is a word that a decompiler made up, or a number that is an address in the function itself.
type name struct {
	// class is the word without its number. Only words of one class can stand for each other.
	class   string
	address uint64 // 0 if the number is no address
}

func isWordByte(c byte) bool {
	return c == '_' || c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9'
}

// replaceWords rewrites each word that is not in a string or a character.
func replaceWords(line string, replace func(word string) string) string {
	var out strings.Builder
	for at := 0; at < len(line); {
		end := at + 1
		switch c := line[at]; {
		case c == '"' || c == '\'':
			for end < len(line) && line[end] != c && line[end] != '\n' {
				if end++; line[end-1] == '\\' {
					end++
				}
			}
			end = min(end+1, len(line))
		case isWordByte(c):
			for end < len(line) && isWordByte(line[end]) {
				end++
			}
			out.WriteString(replace(line[at:end]))
			at = end
			continue
		}
		out.WriteString(line[at:end])
		at = end
	}
	return out.String()
}

const hexDigits = "0123456789abcdef"

// readName recognises iVar1, local_28 and auStack_48, and any word with an address in it, such as
// FUN_00101234, switchD_00101234_caseD_5 or uRam0000000000104010. Code spans the function that word is in.
func readName(word string, code Span) (name, bool) {
	if digits, isHex := strings.CutPrefix(word, "0x"); isHex {
		number, err := strconv.ParseUint(digits, 16, 64)
		// Comments pad their addresses with zeros, and constants never have any.
		return name{"0x", number}, err == nil && (number >= code.Start && number < code.End && number >= 1<<16 || len(digits) >= 8 && digits[0] == '0')
	}
	if stem := strings.TrimRight(word, "0123456789"); stem != word && strings.HasSuffix(stem, "Var") {
		return name{class: stem}, true
	}
	if stem := strings.TrimRight(word, hexDigits); stem != word && (stem == "local_" || strings.HasSuffix(stem, "Stack_")) {
		return name{class: stem}, true
	}
	var found name
	for rest := word; rest != ""; {
		const addressDigits = 8
		before, digits := found.class, rest[:len(rest)-len(strings.TrimLeft(rest, hexDigits))]
		rest = rest[len(digits):]
		number, err := strconv.ParseUint(digits, 16, 64)
		switch {
		case err == nil && len(digits) >= addressDigits && (rest == "" || rest[0] == '_') && startsAddress(before, digits):
			found = name{before + "#", number}
		case rest == "":
			found.class += digits
		default:
			found.class, rest = before+digits+rest[:1], rest[1:]
		}
	}
	return found, found.address != 0
}

// IsTemporary reports whether the decompiler numbers a variable afresh each time, as it does iVar1 and auStack_38.
func IsTemporary(word string) bool {
	n, generated := readName(word, Span{})
	return generated && (strings.HasSuffix(n.class, "Var") || strings.HasSuffix(n.class, "Stack_"))
}

func startsAddress(before, digits string) bool {
	return strings.HasSuffix(before, "_") || strings.HasSuffix(before, "0x") || strings.HasSuffix(before, "Ram") || before == "" && digits[0] == '0'
}

// withAddress respells the last address in a word, at the same width.
func withAddress(word string, from, to uint64) string {
	old, spelled := strconv.FormatUint(from, 16), strconv.FormatUint(to, 16)
	at := strings.LastIndex(word, old)
	if at < 0 { // it is in upper case
		return word
	}
	end := at + len(old)
	for ; end-at < len(spelled) && at > 0 && word[at-1] == '0'; at-- {
	}
	return word[:at] + strings.Repeat("0", max(0, end-at-len(spelled))) + spelled + word[end:]
}
