// Package diff describes where two answers differ.
//
// A check compares an old answer with a new one, and gives a [Difference] for each place in which they
// disagree. Its [Kind] tells a new fact about the binary from a new wording. You meet these values in the
// cases of package report, which has the same names for them. They are defined here so that comparing
// depends on nothing that shows a report.
package diff
