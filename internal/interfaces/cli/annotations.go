package cli

import (
	"cmp"
	"os"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// annotationsFlag names the annotations file. A command without the flag ignores the variable too.
type annotationsFlag struct {
	offered   bool
	given     string
	debugFile string
}

func (f *annotationsFlag) add(cmd *cobra.Command) {
	f.offered = true
	cmd.Flags().StringVar(&f.given, "annotations", "", "Apply the names, types and comments in this `file`, and save edits there (default $REA_ANNOTATIONS)")
}

// addWithDebugFile is add for a command about one binary.
func (f *annotationsFlag) addWithDebugFile(cmd *cobra.Command) {
	f.add(cmd)
	cmd.Flags().StringVar(&f.debugFile, "debug-file", "", "Use this separate DWARF `file`, dSYM or PDB (default: one that lies beside the binary)")
}

func (f *annotationsFlag) path() string {
	if !f.offered {
		return ""
	}
	return annotationsPath(f.given)
}

func annotationsPath(given string) string {
	return userfile.ExpandHome(cmp.Or(given, os.Getenv("REA_ANNOTATIONS")))
}

// withDeclarations adds a file's text to the parameters of define_native_data_types.
func withDeclarations(parameters canon.Value, path string) (canon.Value, error) {
	if info, err := os.Stat(path); err == nil && info.Size() > ops.MaxTextBytes {
		return nil, fault.New(fault.ResourceConstraint, "%s is larger than the limit of %d KiB for one edit.", path, ops.MaxTextBytes>>10).
			Remedy("Split it, or paste its declarations into the annotations file.")
	}
	text, err := userfile.ReadText(path)
	switch {
	case err != nil:
		return nil, fault.File("read the declarations in", path, err)
	case !utf8.Valid(text):
		return nil, fault.New(fault.InvalidRequest, "%s is not UTF-8 text.", path).Remedy("Save it in that encoding.")
	}
	return parameters.With("declarations", canon.Quote(string(text))), nil
}
