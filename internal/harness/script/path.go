package script

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
)

// A path leads into a JSON value: "." is all of it, ".name" a member, "[2]" and
// "[-1]" an element, "[path=value]" the first element that is or holds that value there,
// and "[*]" every element. For replace, "[+]" is a new last element.
var pathStep = regexp.MustCompile(`^(?:\.([^.\[]*)|\[([^\]]+)\])`)

// step splits a path into its first member or selector, and the rest.
func step(path string) (member, selector, rest string, err error) {
	match := pathStep.FindStringSubmatch(path)
	if match == nil {
		return "", "", "", fmt.Errorf("%s is not a path such as .name[0]", path)
	}
	return match[1], match[2], path[len(match[0]):], nil
}

// lookup returns the value at a path, or nil if there is none.
func lookup(v canon.Value, path string) (canon.Value, error) {
	if path == "" {
		return v, nil
	}
	member, selector, rest, err := step(path)
	switch {
	case err != nil:
		return nil, err
	case member != "":
		return lookup(v.Get(member), rest)
	case selector == "":
		return lookup(v, rest)
	case selector == "*" && v.IsArray():
		var all canon.Array[canon.Value]
		for _, element := range v.Elements() {
			found, err := lookup(element, rest)
			if err != nil {
				return nil, err
			}
			all = append(all, found)
		}
		return canon.Join(all), nil
	}
	elements := v.Elements()
	if i := position(elements, selector); i >= 0 {
		return lookup(elements[i], rest)
	}
	return nil, nil
}

// position returns the index that a selector names, or -1.
func position(elements []canon.Value, selector string) int {
	if path, want, ok := strings.Cut(selector, "="); ok {
		return slices.IndexFunc(elements, func(element canon.Value) bool {
			found, _ := lookup(element, "."+path)
			return found.Equal(literal(want)) || slices.ContainsFunc(found.Elements(), literal(want).Equal)
		})
	}
	i, err := strconv.Atoi(selector)
	if i < 0 {
		i += len(elements)
	}
	if err != nil || i < 0 || i >= len(elements) {
		return -1
	}
	return i
}

// replace returns v with another value at a path; nil removes what is there.
// Only the last step may be new, so that a misspelt path is an error.
func replace(v canon.Value, path string, value canon.Value) (canon.Value, error) {
	switch {
	case v == nil && (path != "" || value == nil):
		return nil, fmt.Errorf("there is nothing to change")
	case path == "":
		return value, nil
	}
	member, selector, rest, err := step(path)
	switch {
	case err != nil:
		return nil, err
	case member != "" && v.IsObject():
		changed, err := replace(v.Get(member), rest, value)
		return v.With(member, changed), err
	case member == "" && selector == "":
		return replace(v, rest, value)
	}
	elements := v.Elements()
	i := position(elements, selector)
	if selector == "+" && v.IsArray() {
		i, elements = len(elements), append(elements, nil)
	}
	if i < 0 {
		return nil, fmt.Errorf("there is nothing at %s", path)
	}
	if elements[i], err = replace(elements[i], rest, value); elements[i] == nil {
		elements = slices.Delete(elements, i, i+1)
	}
	return canon.Join(canon.Array[canon.Value](elements)), err
}

// literal reads a word as JSON if it is JSON, and otherwise as a string.
func literal(word string) canon.Value {
	if value, err := canon.Parse([]byte(word)); err == nil {
		return value
	}
	return canon.Quote(word)
}
