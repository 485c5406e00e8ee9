package report_test

import (
	"fmt"

	"github.com/rea-conform/rea/conform/report"
)

func ExampleReport() {
	outcome := report.Report{Command: "run", Subject: "on mine", Cases: []report.Case{
		{Group: "mine", Name: "op-xrefs", Verdict: report.Passed},
		{Group: "mine", Name: "op-read-bytes", Verdict: report.Failed, Reason: "the read stopped short"},
	}}
	for _, finding := range outcome.Findings() {
		fmt.Println(finding.Verdict, "because", finding.Reason)
	}
	fmt.Println(report.Counts(outcome.Summary()))
	fmt.Println("exit status", outcome.Status())
	// Output:
	// failed because the read stopped short
	// 1 failed, 1 passed
	// exit status 1
}
