// Package serve makes a provider's traits and its dispatch out of one list of typed handlers.
//
// A provider serves an operation by having a [Handler] for it. [Result] makes one from a function, whose
// parameters and result the compiler checks against the operation's row in package ops. [Answer] is for a
// function that has notes to add, and [Refuse] tells users why an operation is missing. [Handlers.Traits]
// then goes into the provider's terms, and [Handlers.Call] is the body of its Call method.
//
// A provider that applies annotations gets every edit operation from its reads, with [Editing] and [Edits].
// The example of package providertest is a whole provider, and docs/providers.md is the guide.
package serve
