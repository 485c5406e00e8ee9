// Package target identifies the binary that questions are asked about.
//
// [Open] hashes a file and reads its headers, which may be those of ELF, Mach-O or PE. [Options] choose a
// slice of a universal Mach-O, describe a raw image, or name a debug file. The [Identity] of the resulting
// [Target] holds no path, so ids are the same for every copy of the file.
//
// A provider reads the bytes through [Target.CopyTo], which fails if the file has changed since it was
// hashed. A file whose headers are false in ways that a loader would overlook still opens, and its [Damage]
// says what was mended.
//
// A path of the form sha256:HEX gives a target that is [Target.Absent]. Its bytes are not at hand, so only a
// snapshot or a recording can answer for it.
package target
