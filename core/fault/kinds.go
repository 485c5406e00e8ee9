package fault

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"syscall"

	"github.com/rea-conform/rea/core/canon"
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
)

// Rejected reports arguments that do not fit the target, such as an unmapped address.
func Rejected(operation string, why Rejection, format string, args ...any) *Error {
	e := New(InvalidRequest, format, args...).Remedy("Correct the arguments and try again.")
	return e.With(requestDetails{operation, []Issue{{Reason: InvalidValue, Message: e.Message}}, &diagnostics{why}})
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

// File explains why a file could not be used. The action is a phrase such as "read the snapshot".
func File(action, path string, err error) *Error {
	var known *Error
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &pathErr): // it may name a staging file, which the user never chose
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	code, remedy := ExecutionFailure, "Check the path and the file system, then try again."
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		code, remedy = InvalidRequest, "Check the path, and that its folder exists."
	case errors.Is(err, fs.ErrExist):
		code, remedy = InvalidRequest, "Choose another path, or ask to overwrite the file."
	case errors.Is(err, canon.ErrNotRegular):
		code, remedy = InvalidRequest, "Give the path of a regular file."
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code, remedy = AccessDenied, "Change the permissions, or choose another path."
	case errors.Is(err, canon.ErrTooLarge):
		code, remedy = ResourceConstraint, "Use a smaller file."
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		code, remedy = ResourceConstraint, "Free some disk space, or choose another path."
	}
	return New(code, "Cannot %s %s: %w.", action, path, err).Remedy("%s", remedy)
}
