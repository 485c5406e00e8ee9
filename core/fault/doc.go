// Package fault defines the error that rea's commands, its MCP server and its Go API all return.
//
// An [Error] has a [Code] for programs, a message that names the cause, and a remedy that says what to do
// next. Its JSON form is the error envelope that users see. Test an error with [Is], which looks through any
// wrapping. [From] gives the envelope of any error, so a cancelled context becomes [Cancelled].
//
// A provider should use the constructor that fits: [Rejected] for an argument that does not fit the binary,
// [Unsupported] for an operation that it cannot serve, [File] for a file that cannot be used, and otherwise
// [New]. Wrap the cause of an accident with %w, since an [ExecutionFailure] without a cause is taken for the
// question's answer, and may be recorded.
package fault
