package ops

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
)

// Limits on arguments.
const (
	MaxTextBytes = 64 << 10
	MaxItems     = 100_000
	maxIssues    = 8
)

// Normalize checks the parameters and fills in the defaults. The result is what
// query ids and records hash. Null stands for a parameter that is left out, and a
// value may come inside a string; text stays as the caller spelled it.
func (op Operation) Normalize(parameters canon.Value) (canon.Value, error) {
	if !parameters.IsNull() && !parameters.IsObject() {
		return nil, fault.Invalid(op.Name, fault.InvalidType.Issue("", "The arguments must be a JSON object."))
	}
	var issues []fault.Issue
	filled := canon.Object{}
	for name, value := range parameters.Members() {
		if param, known := op.Param(name); known {
			if value = param.unquote(value); value.IsNull() {
				continue
			}
		}
		if issue := op.checkArgument(name, value); issue != nil && len(issues) < maxIssues {
			issues = append(issues, *issue)
		}
		filled[name] = value
	}
	for _, param := range op.Params {
		switch _, given := filled[param.Name]; {
		case given:
		case param.Required:
			issues = append(issues, param.Missing())
		case param.Default != "":
			filled[param.Name] = canon.Value(param.Default)
		}
	}
	if len(issues) > 0 {
		return nil, fault.Invalid(op.Name, issues...)
	}
	normalized := canon.Join(filled)
	if op.check != nil {
		if issue := op.check(normalized); issue != nil {
			return nil, fault.Invalid(op.Name, *issue)
		}
	}
	return normalized, nil
}

// unquote returns the JSON inside a string, where the parameter does not take text. Some clients send every argument as a string.
func (p Param) unquote(value canon.Value) canon.Value {
	if !value.IsString() || p.Kind == Text || p.Kind == OptionalText || p.Kind == Address {
		return value
	}
	inner, err := canon.Parse([]byte(value.Text()))
	if err != nil || p.Kind == JSON && !inner.IsObject() && !inner.IsNull() { // there, other text may be an id
		return value
	}
	return inner
}

// Missing returns the issue of leaving the parameter out.
func (p Param) Missing() fault.Issue {
	return fault.MissingArgument.Issue(p.Name, "The argument %s is missing (%s).", p.Name, p.Help)
}

// Takes describes the values that the parameter accepts.
func (p Param) Takes() string {
	switch {
	case p.Enum != nil:
		return strings.Join(p.Enum, " or ")
	case p.Kind == Int:
		return fmt.Sprintf("a whole number from %d to %d", p.Min, p.Max)
	}
	return map[Kind]string{
		Text: "text that is not empty", OptionalText: "text", Address: "a hex address such as 0x401000", Bool: "true or false",
		TextList: "a list of texts", NameMap: "a map from addresses to names, not empty",
	}[p.Kind]
}

func (op Operation) checkArgument(name string, value canon.Value) *fault.Issue {
	param, known := op.Param(name)
	if !known {
		takes := "none"
		if len(op.Params) > 0 {
			names := make([]string, len(op.Params))
			for i, p := range op.Params {
				names[i] = p.Name
			}
			takes = strings.Join(names, ", ")
		}
		return new(fault.UnknownArgument.Issue(name, "%s has no argument %.60q; it takes %s.", op.Name, name, takes))
	}
	if reason := param.refuse(value); reason != "" {
		takes := param.Takes()
		if reason == fault.OutOfRange && param.Kind != Int {
			takes = fmt.Sprintf("%s, within the limits of %d bytes for a text and %d items for a list", takes, MaxTextBytes, MaxItems)
		} else if strings.Contains(value.Text(), "\x00") {
			takes += ", without NUL"
		}
		return new(reason.Issue(name, "The argument %s takes %s, not %.60s.", name, takes, value))
	}
	return nil
}

// refuse returns why the parameter does not accept a value, or "".
func (p Param) refuse(value canon.Value) fault.Reason {
	switch p.Kind {
	case JSON:
		return ""
	case Bool:
		return unless(value.String() == "true" || value.String() == "false", fault.InvalidType)
	case Int:
		n, err := strconv.ParseInt(value.String(), 10, 64)
		if errors.Is(err, strconv.ErrSyntax) {
			return fault.InvalidType
		}
		return unless(err == nil && p.Min <= n && n <= p.Max, fault.OutOfRange)
	case TextList:
		if !value.IsArray() {
			return fault.InvalidType
		}
		return refuseAny(value.Elements(), Param{Kind: Text}.refuse)
	case NameMap:
		var names []canon.Value
		for _, name := range value.Members() {
			names = append(names, name)
		}
		if len(names) == 0 {
			return fault.InvalidType
		}
		// The provider judges each entry, so that a bad one fails alone.
		return refuseAny(names, func(name canon.Value) fault.Reason { return unless(name.IsString(), fault.InvalidType) })
	}
	switch text := value.Text(); {
	case !value.IsString():
		return fault.InvalidType
	case len(text) > MaxTextBytes:
		return fault.OutOfRange
	case text == "" && p.Kind != OptionalText, strings.Contains(text, "\x00"), p.Enum != nil && !slices.Contains(p.Enum, text):
		return fault.InvalidValue
	case p.Kind == Address:
		return unless(isAddress(text), fault.InvalidFormat)
	}
	return ""
}

func refuseAny(values []canon.Value, refuse func(canon.Value) fault.Reason) fault.Reason {
	for _, value := range values {
		if reason := refuse(value); reason != "" {
			return reason
		}
	}
	return unless(len(values) <= MaxItems, fault.OutOfRange)
}

func unless(ok bool, reason fault.Reason) fault.Reason {
	if ok {
		return ""
	}
	return reason
}
