package render

import (
	"fmt"
	"strconv"
	"strings"
)

// style is the parameter of a terminal's "select graphic rendition" sequence.
type style string

const (
	plain   style = ""
	bold    style = "1"
	dim     style = "2"
	red     style = "31"
	green   style = "32"
	yellow  style = "33"
	blue    style = "34"
	magenta style = "35"
	cyan    style = "36"
)

// span is untrusted text in one style.
type span struct {
	style style
	text  string
}

func text(s string) span                    { return span{plain, s} }
func textf(format string, args ...any) span { return text(fmt.Sprintf(format, args...)) }
func address(s string) span                 { return span{cyan, s} }
func aside(s string) span                   { return span{dim, s} }

func literal(value string) span { return span{green, strconv.Quote(value)} }

func verdict(ok bool) span {
	if ok {
		return span{green, "ok"}
	}
	return span{red, "FAIL"}
}

// show returns what a pointer points to, or "" for nil.
func show[T any](value *T) string {
	if value == nil {
		return ""
	}
	return fmt.Sprint(*value)
}

func when(condition bool, s string) string {
	if condition {
		return s
	}
	return ""
}

// words joins the parts that are not empty.
func words(parts ...string) string {
	return strings.Join(strings.Fields(strings.Join(parts, " ")), " ")
}
