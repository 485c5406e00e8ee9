// Package workflow composes answers out of a provider's simpler ones, so that every provider has them.
//
// The composed operations include the overview, call graphs, trace_feature and the search of pseudocode. A
// session runs them, so a caller needs this package only for the types of their results, such as [Overview],
// [CallGraph] and [Trace].
//
// [Run] answers one from an [Upstream], which is a provider as a composition sees it. The answer repeats the
// limitations of its parts. Its [Profile] holds the provider's and the revision of the composing logic, so a
// change to either one ends its replay.
//
// [CompareFunctions] compares two dossiers, and [CompareBinaries] reports on two builds that package match
// has paired.
package workflow
