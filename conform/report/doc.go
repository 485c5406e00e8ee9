// Package report holds the outcome of a rea-conform command, and writes it for people and for programs.
//
// A [Report] is a list of cases. Each [Case] is a script or a question, with a [Verdict] and any [Difference]
// that was found. [Report.Status] gives the command's exit status: a case that could not run is never a pass,
// and neither is a run that judged nothing. [Report.Findings] groups the cases that seem to have one cause.
//
// The Write methods give terminal text, JSON, JUnit, Markdown or a self-contained HTML page, and [ReadJSON]
// reads a report back. Every string in a report is plain text, and may come from a binary, so each writer
// escapes it for its own form.
package report
