// Package pairs holds the tests that judge the matching of functions by a truth from outside rea:
// the symbols that were stripped from two builds, and the edits that were made to a generated program.
package pairs
