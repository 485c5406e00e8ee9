package ops

import (
	"errors"
	"regexp/syntax"
	"slices"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
)

func checkTypeOrAddress(parameters canon.Value) *fault.Issue {
	if (parameters.Get("type") == nil) == (parameters.Get("address") == nil) {
		return new(fault.InvalidValue.Issue("", "Give exactly one of the arguments type and address."))
	}
	return nil
}

func checkOneFilter(parameters canon.Value) *fault.Issue {
	if parameters.Get("name") != nil && parameters.Get("address") != nil {
		return new(fault.InvalidValue.Issue("", "Give at most one of the arguments name and address."))
	}
	return nil
}

func checkSomeAnnotation(parameters canon.Value) *fault.Issue {
	if parameters.Get("name") == nil && parameters.Get("comment") == nil && parameters.Get("inline_comment") == nil {
		return new(fault.MissingArgument.Issue("", "Give at least one of the arguments name, comment and inline_comment."))
	}
	return nil
}

func checkSomeFunction(parameters canon.Value) *fault.Issue {
	if len(parameters.Get("addresses").Elements()) == 0 {
		return new(fault.InvalidValue.Issue("addresses", "The argument addresses takes at least one function."))
	}
	return nil
}

func checkBytePattern(parameters canon.Value) *fault.Issue {
	if _, err := lookup.ParseBytePattern(parameters.Get("pattern").Text(), parameters.Get("mask").Text()); err != nil {
		return new(fault.InvalidFormat.Issue("pattern", "The argument pattern takes hex pairs and ??, and mask as many hex pairs: %v.", err))
	}
	return nil
}

// checkRegex catches the mistakes that every dialect refuses; the provider has the last word on the rest.
func checkRegex(parameters canon.Value) *fault.Issue {
	pattern := parameters.Get("pattern").Text()
	if parameters.Get("mode").Text() != "regex" || strings.Count(pattern, "[") > 1 { // Java nests classes
		return nil
	}
	universal := []syntax.ErrorCode{syntax.ErrMissingParen, syntax.ErrUnexpectedParen, syntax.ErrMissingBracket, syntax.ErrTrailingBackslash, syntax.ErrMissingRepeatArgument}
	var mistake *syntax.Error
	if _, err := syntax.Parse(pattern, syntax.Perl); errors.As(err, &mistake) && slices.Contains(universal, mistake.Code) {
		return new(fault.InvalidFormat.Issue("pattern", "The argument pattern takes a regular expression in regex mode: %s.", mistake.Code))
	}
	return nil
}
