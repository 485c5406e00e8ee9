package conformcli

import (
	"errors"
	"io"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/conform/report"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/display"
)

// comparisonFlags is reportFlags for a command whose report is about functions, with a choice of texts.
func comparisonFlags(cmd *cobra.Command) func(*report.Report) error {
	all := cmd.Flags().Bool("all", false, "print every difference, by function")
	fields := cmd.Flags().Bool("fields", false, "print the differences by field, and not by function")
	cmd.MarkFlagsMutuallyExclusive("all", "fields")
	return reportFlags(cmd, func(r *report.Report, w io.Writer, colour bool) error {
		switch {
		case *all:
			return r.WriteAll(w, colour)
		case *fields:
			return r.WriteFields(w, colour)
		}
		return r.WriteText(w, colour)
	})
}

// reportFlags adds --json, --junit, --markdown and --html to a command that judges.
// Its result prints a report, writes those files, and returns the command's error.
func reportFlags(cmd *cobra.Command, writeText func(r *report.Report, w io.Writer, colour bool) error) func(*report.Report) error {
	forms := []struct {
		path  *string
		write func(*report.Report, io.Writer) error
	}{
		{cmd.Flags().String("json", "", "also write the JSON report to `FILE`"), (*report.Report).WriteJSON},
		{cmd.Flags().String("junit", "", "also write a JUnit report to `FILE`"), (*report.Report).WriteJUnit},
		{cmd.Flags().String("markdown", "", "also write a summary for a pull request to `FILE`"), (*report.Report).WriteMarkdown},
		{cmd.Flags().String("html", "", "also write a self-contained page to `FILE`"), (*report.Report).WriteHTML},
	}
	return func(r *report.Report) error {
		var err error
		for _, form := range forms { // before printing, which can block
			if *form.path != "" {
				err = errors.Join(err, saveReport(*form.path, func(w io.Writer) error { return form.write(r, w) }))
			}
		}
		if out := cmd.OutOrStdout(); formatOf(cmd) == jsonFormat {
			err = errors.Join(err, r.WriteJSON(out))
		} else {
			err = errors.Join(err, writeText(r, out, display.TakesColour(out)))
		}
		if status := r.Status(); err == nil && status != report.StatusPassed {
			return exitStatus(status)
		}
		return err
	}
}

func saveReport(path string, write func(io.Writer) error) error {
	folder, _ := filepath.Split(path) // Dir would remove a ".." that follows a link
	err := os.MkdirAll(folder+".", 0o777)
	if err == nil {
		_, err = atomicfile.Write(path, true, write)
	}
	if err != nil {
		return fault.File("write the report", path, err)
	}
	return nil
}
