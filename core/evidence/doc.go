// Package evidence holds content-addressed records of answers, and bundles of them.
//
// A [Record] says which binary was asked which question, who answered under which profile, and what the
// answer was. Its id is a hash of all that, but not of the binary's name or path, so the same answer has the
// same id on every machine. A session makes a record of each answer with [Seal]. [Parse] reads one back, and
// refuses it if it no longer fits its id.
//
// A [Bundle] is records in the form that users keep and exchange. [ReadBundle] loads and checks a file, and
// [Bundle.AddTo] extends one that other processes may share. A [Ledger] gathers the records of one session.
//
// # What may be kept
//
// An answer that may depend on an accident of one run has a limitation that starts with [DamagePrefix]. It is
// given to the user, but no cache or recording takes it. [Repeatable] draws the same line for errors.
package evidence
