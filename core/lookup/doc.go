// Package lookup holds the parts of finding things in a binary that are the same for every provider.
//
// A provider knows its own symbols. When it lacks a name, it can try [Respell], which knows how objdump and
// nm print names. If that fails too it returns [NotFound], which offers the nearest names. For a name with
// several meanings it returns [Ambiguous].
//
// [TextMatcher] is the test behind the searches for text. [ParseBytePattern] reads the pattern of
// search_bytes, and [ByteSearch] makes and checks the cursor between its pages. [SplitOffset] and
// [GeneratedAddress] read places such as main+0x1c and DAT_00104010.
package lookup
