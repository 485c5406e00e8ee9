// Package ops is the table of operations, which are the questions and edits that rea knows. Its commands, MCP
// tools, validation, cacheability, sweeps and reference page all come from this table.
//
// An operation X has a name, the constant X, and a row, the variable XOp, which carries the Go types of its
// parameters and its result. So a caller names [ProcedureAddress] in a request and marshals a
// [ProcedureParams] for it, and a provider gives [ProcedureAddressOp] a handler that the compiler checks.
//
// [Find] and [All] return an [Operation], which describes a row at run time. [Operation.Normalize] checks
// parameters and fills in their defaults. A session does that before it hashes a question, so a default that
// is spelled out and one that is left out make the same question.
//
// A composed operation, such as [GetCallGraph], is built from others by package workflow, and needs no
// handler. A provider says what it serves in its [Traits], and [Traits.Cacheable] decides from those whether
// an answer may be cached.
package ops
