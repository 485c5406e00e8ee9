// Package canon holds JSON in the canonical form of RFC 8785, and hashes it.
//
// In that form, equal values have equal bytes: members are sorted, there is no space, and each number and
// string has one spelling. An answer is made canonical once, where it enters. From then on the same bytes are
// hashed, compared, stored and printed.
//
// A [Value] is such bytes. Get one from text with [Parse], or from a Go value with [Marshal]. [Value.Get] and
// [Value.Elements] read a part without decoding the rest, and [Value.Decode] fills a Go value. Values share
// memory, so never modify one: [Value.With] returns a changed copy.
//
// To build a large value out of parts that are canonical already, put them in an [Object] or an [Array].
// [Join] then gives the bytes, and [Digest] hashes them without holding them.
package canon
