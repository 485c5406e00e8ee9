// Package session is rea's engine. It opens binaries, and answers each question about them as Evidence, from
// a cache or from a provider. The command line and the MCP server are thin layers over it.
//
// # Asking questions
//
// Give [New] the providers that may answer. [Session.Open] hashes a binary and binds one of them to it, but
// analyses nothing yet. [Session.Execute] takes a [Request], which is an operation of package ops with its
// parameters, and returns a record whose Result decodes into a type of package result. Errors are those of
// package fault.
//
// A session can hold several binaries. A request names one by the handle that Open returned, or else is about
// the last that was opened. A session is safe for concurrent use: calls about one binary take effect in the
// order in which they were made, reads overlap, and an edit runs alone.
//
// # The cache
//
// An answer is replayed only for the same bytes, profile, operation and parameters. The session looks in its
// own memory, which includes any snapshot that it imported, then in [Config.Store], then in [Config.Team],
// and only then asks the provider. [Session.CloseWithSnapshot] saves a binary's answers in a file.
//
// # Edits
//
// With [OpenRequest.AnnotationsPath], an edit is saved in that file, and later answers are cached under a
// profile that covers the annotations. Without a file, an edit lasts until the binary is closed, and turns
// its cache off until then.
//
// # Writing a provider
//
// The contract is [Provider] and [Analysis]. Package serve makes most of an Analysis out of typed handlers,
// and package providertest checks one. A provider may also implement the optional interfaces, such as
// [Engine] and [Warmer], which the session finds with [As]. docs/providers.md is the guide.
package session
