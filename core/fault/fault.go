package fault

import (
	"context"
	"errors"
	"fmt"

	"github.com/rea-conform/rea/core/canon"
)

// Code says what kind of failure occurred. Scripts may depend on it.
type Code string

// The codes that rea raises.
const (
	InvalidRequest        Code = "invalid_request"
	CapabilityUnavailable Code = "capability_unavailable"
	ProviderUnavailable   Code = "provider_unavailable"
	IntegrityMismatch     Code = "evidence_integrity_mismatch"
	ProviderTimeout       Code = "provider_timeout"
	Cancelled             Code = "cancelled"
	ResourceConstraint    Code = "resource_constraint"
	UnsupportedTarget     Code = "unsupported_target"
	ExecutionFailure      Code = "execution_failure"
	ArtifactChanged       Code = "artifact_changed"
	TargetUnavailable     Code = "target_unavailable"
	AccessDenied          Code = "access_denied"
	UnreadableOutput      Code = "unreadable_output"
	ConfigurationInvalid  Code = "configuration_invalid"
	CleanupIncomplete     Code = "cleanup_incomplete"
)

var classes = map[Code]struct {
	category  string
	retryable bool
}{
	InvalidRequest:        {"invalid_input", true},
	CapabilityUnavailable: {"unsupported_provider", false},
	ProviderUnavailable:   {"unavailable", true},
	IntegrityMismatch:     {"integrity_mismatch", false},
	ProviderTimeout:       {"timeout", true},
	Cancelled:             {"cancelled", true},
	ResourceConstraint:    {"resource_constraint", false},
	UnsupportedTarget:     {"unsupported_target", false},
	ExecutionFailure:      {"execution_failure", false},
	ArtifactChanged:       {"integrity_mismatch", true},
	TargetUnavailable:     {"unavailable", false},
	AccessDenied:          {"unavailable", false},
	UnreadableOutput:      {"execution_failure", false},
	ConfigurationInvalid:  {"invalid_input", false},
	CleanupIncomplete:     {"execution_failure", false},
}

// Error is a failure with its remedy. Its JSON form is the error envelope.
type Error struct {
	Code        Code        `json:"code"`
	Category    string      `json:"category"`
	Message     string      `json:"message"`
	Retryable   bool        `json:"retryable"`
	Remediation Remediation `json:"remediation"`
	Details     canon.Value `json:"details,omitzero"`

	cause error
}

// Remediation tells the user what to do next.
type Remediation struct {
	Action string `json:"action"`
}

// New returns an error whose message is formatted as by fmt.Errorf, %w included.
func New(code Code, format string, args ...any) *Error {
	err := fmt.Errorf(format, args...)
	class := classes[code]
	return &Error{Code: code, Category: class.category, Retryable: class.retryable, Message: err.Error(), cause: errors.Unwrap(err)}
}

// Remedy sets what the user should do, and returns e.
func (e *Error) Remedy(format string, args ...any) *Error {
	e.Remediation.Action = fmt.Sprintf(format, args...)
	return e
}

// With sets the details to the JSON form of a struct, and returns e.
func (e *Error) With(details any) *Error {
	e.Details = canon.MustMarshal(details)
	return e
}

func (e *Error) Error() string { return e.Message }

// Unwrap returns the error that New was given with %w, if any.
func (e *Error) Unwrap() error { return e.cause }

// From returns the envelope of any error.
func From(err error) *Error {
	var known *Error
	switch {
	case errors.As(err, &known):
		return known
	case errors.Is(err, context.Canceled):
		return New(Cancelled, "The request was cancelled.").Remedy("Send it again if the answer is still needed.")
	case errors.Is(err, context.DeadlineExceeded):
		return New(ProviderTimeout, "The request passed its deadline.").Remedy("Send it again with more time.")
	}
	return New(ExecutionFailure, "%w", err).Remedy("Run `rea doctor`, then try again.")
}

// Is reports whether err has the given code.
func Is(err error, code Code) bool { return err != nil && From(err).Code == code }
