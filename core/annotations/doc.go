// Package annotations holds what users have learnt about one binary: names, prototypes, types and comments.
//
// A [Set] is those facts, and is never changed. [Set.Apply] returns the set that follows from a [Change], and
// a nil set is the empty one. A [File] keeps a set as text that people can edit and git can merge. Several
// processes may share one file, and [File.Update] loses none of their edits. docs/annotations.md gives the
// format.
//
// A program that only wants annotated answers need not use this package: it gives the file's path to a
// session, in its OpenRequest.
//
// # Annotations and the cache
//
// [Set.Digest] stands for what a set means, whatever its layout, order and remarks. [Set.Profile] adds that
// digest to a provider's profile, so an answer is only ever replayed under the annotations that it was made
// with.
//
// # For providers
//
// Each request carries the set that it is to be answered under. A provider applies [Set.Entries], in which
// all C has been parsed by package cdecl. If an entry does not fit the binary, it returns [Inapplicable], and
// the session tells the user which line of the file is at fault.
package annotations
