package fault

import (
	"fmt"
	"strings"
)

// Reason says what is wrong with an argument.
type Reason string

// The reasons of an Issue.
const (
	InvalidValue    Reason = "invalid_value"
	UnknownArgument Reason = "unknown_argument"
	MissingArgument Reason = "missing_argument"
	InvalidType     Reason = "invalid_type"
	OutOfRange      Reason = "out_of_range"
	InvalidFormat   Reason = "invalid_format"
)

// Issue is one wrong argument.
type Issue struct {
	Path    []string `json:"path"`
	Reason  Reason   `json:"reason"`
	Message string   `json:"message"`
}

// Issue returns an issue with the named argument, or with the arguments as a whole if the name is empty.
func (r Reason) Issue(argument, format string, args ...any) Issue {
	issue := Issue{Reason: r, Message: fmt.Sprintf(format, args...)}
	if argument != "" {
		issue.Path = []string{argument}
	}
	return issue
}

type requestDetails struct {
	Operation   string       `json:"operation"`
	Issues      []Issue      `json:"issues"`
	Diagnostics *diagnostics `json:"diagnostics,omitzero"`
}

type diagnostics struct {
	RemoteCode Rejection `json:"remote_code"`
}

// Invalid reports arguments that were refused before any provider saw them.
func Invalid(operation string, issues ...Issue) *Error {
	messages := make([]string, len(issues))
	for i, issue := range issues {
		messages[i] = issue.Message
	}
	return New(InvalidRequest, "%s", strings.Join(messages, " ")).
		Remedy("Correct the arguments and try again.").
		With(requestDetails{Operation: operation, Issues: issues})
}

// Rejection says why a provider refused well-formed arguments.
type Rejection string

// The ways in which a provider refuses arguments.
const (
	Unusable  Rejection = "invalid_request"
	NotFound  Rejection = "not_found"
	Ambiguous Rejection = "ambiguous"
	Unmapped  Rejection = "unmapped" // the session's own, for an address in no segment
)

// Rejected reports arguments that do not fit the target, such as an unmapped address.
func Rejected(operation string, why Rejection, format string, args ...any) *Error {
	e := New(InvalidRequest, format, args...).Remedy("Correct the arguments and try again.")
	return e.With(requestDetails{operation, []Issue{{Reason: InvalidValue, Message: e.Message}}, &diagnostics{why}})
}

// IsRejected reports whether err is a provider's refusal of arguments for the given reason.
func IsRejected(err error, why Rejection) bool {
	return Is(err, InvalidRequest) && From(err).Details.Get("diagnostics", "remote_code").Text() == string(why)
}

// Unsupported reports an operation that a provider cannot serve.
func Unsupported(providerID, operation, reason string) *Error {
	return New(CapabilityUnavailable, "The %s provider cannot answer %s: %s", providerID, operation, reason).
		Remedy("Choose another provider; `rea capabilities` lists what each one answers.").
		With(struct {
			ProviderID string `json:"provider_id"`
			Operation  string `json:"operation"`
			Reason     string `json:"reason"`
		}{providerID, operation, reason})
}
