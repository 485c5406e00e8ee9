package cli

import (
	"cmp"
	"context"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/interfaces/view"
	"github.com/rea-conform/rea/internal/plumbing/atomicfile"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
	"github.com/rea-conform/rea/provider/builtin"
	"github.com/rea-conform/rea/provider/quick"
)

// diffRun is one run of rea diff.
type diffRun struct {
	*app
	inquiryFlags
	render.DiffOptions

	function, html, oldAnnotations, carryTo string
	all                                     bool
}

const diffWords = `What changed in a function:
  condition   It has other tests or branches
  callee      It calls, or points to, other functions
  string      It uses other text
  constant    It uses other numbers
  offset      It uses other fields of a structure
  data        It uses another variable, or a variable or table with other initial contents
  code        Only other instructions or registers differ
"80% alike" is the share of instructions and constants that the two versions have in common.

How the old function was paired with the new one ("matched by"):
  name        They have the same symbol
  code        They have the same instructions, and no other function does
  call graph  They call, or are called by, functions that are already paired
  contents    They have similar code, and share strings, imports or constants
  position    They lie between the same paired functions
  order       They are among several copies of the same code
"doubtfully" marks a pair that is the likeliest but not certain. Its annotations are not carried.`

func (a *app) diffCommand() *cobra.Command {
	d := &diffRun{app: a}
	cmd := &cobra.Command{
		Use: "diff OLD NEW", Aliases: []string{"compare-binaries"}, GroupID: mainGroup,
		Short: "List the functions that changed between two builds",
		Long: "List the functions that changed between two builds, the likeliest fix first.\n\n" +
			"It needs no symbols, and code that only moved counts as unchanged. Diffs show pseudocode if Ghidra is installed,\nand otherwise assembly.\n\n" + diffWords,
		Example: "  rea diff " + exampleTarget + " fixtures/ledger-arm64-O2\n  rea diff " + exampleTarget + " fixtures/ledger-arm64-O2 --function _total",
		Args:    argumentCount(2, 2), RunE: d.run,
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&d.function, "function", "", "Show the diff of one function: a `name` or entry address in either build")
	flags.BoolVar(&d.all, "all", false, "Show the diff of every changed function")
	flags.StringVar(&d.html, "html", "", "Also write a page with the list and the code side by side to this `file`")
	flags.BoolVar(&d.Unchanged, "unchanged", false, "In text, list the unchanged functions too")
	flags.StringVar(&d.oldAnnotations, "annotations", "", "Show both builds with the names and types in this annotations `file` of the old build (default $REA_ANNOTATIONS)")
	flags.StringVar(&d.carryTo, "carry", "", "Copy the old build's annotations into this `file` for the new build, and list those that have no sure match")
	parameters(view.Params(diffShaping)).addFlags(cmd)
	d.addBundle(cmd)
	d.add(cmd, a.registry)
	return cmd
}

var diffShaping = ops.Operation{Name: ops.CompareBinaries, Lists: true}

func (d *diffRun) run(cmd *cobra.Command, args []string) error {
	d.Paths, d.Code, d.Unchanged = [2]string(args), d.all || d.function != "", d.Unchanged || d.function != ""
	d.oldAnnotations = annotationsPath(d.oldAnnotations)
	switch {
	case d.all && d.function != "":
		return usageError(cmd, "Give --function or --all, not both.")
	case d.carryTo != "" && d.oldAnnotations == "":
		return usageError(cmd, "Give --annotations, the file of the old build, together with --carry, the file of the new one.")
	case d.carryTo != "" && (d.Code || d.html != "" || d.bundle != ""):
		return usageError(cmd, "The flag --carry makes no comparison to show, so it takes none of --function, --all, --html and --bundle.")
	case cmd.Flags().Changed("function") && d.function == "":
		return usageError(cmd, "The flag --function takes a name or an address.")
	case d.html != "" && slices.ContainsFunc(append(args, d.bundle, d.oldAnnotations, d.Record), func(path string) bool { return userfile.SameFile(path, d.html) }):
		return usageError(cmd, "The flag --html names a file that the command uses, which the page would replace.")
	}
	given, err := parameters(view.Params(diffShaping)).read(cmd, nil)
	if err != nil {
		return err
	}
	shape, _, err := view.Take(diffShaping, given)
	if err != nil {
		return err
	}
	if d.forReading() && !d.Unchanged && shape.View == "" {
		shape.Changes = true
	}
	ctx, stopProgress := d.showProgress(cmd.Context())
	defer stopProgress()
	if d.carryTo != "" {
		receipt, err := d.carryAnnotations(ctx)
		if stopProgress(); err != nil {
			return err
		}
		return d.result(receipt, func(p *render.Page) { p.Carried(receipt) })
	}
	record, err := d.compare(ctx)
	if err != nil {
		return err
	}
	unsaved := firstOf(d.notice, d.addToBundle(record), d.writePageFile(record))
	stopProgress()
	page := shape.Page(record)
	return firstOf(d.notice, d.largeResult(page.JSON, func(p *render.Page) { p.BinaryComparison(page, d.DiffOptions) }), unsaved)
}

func (d *diffRun) compare(ctx context.Context) (record *evidence.Record, err error) {
	params := ops.CompareParams{Function: d.function, All: d.function == "" && (d.all || d.html != "")}
	err = d.withBoth(ctx, params.All || params.Function != "", func(s *session.Session, older, newer session.Opened) error {
		if d.oldAnnotations != "" && older.Notice != "" {
			d.notice(older.Notice)
		}
		params.Old, params.New = older.Handle, newer.Handle
		record, err = s.CompareBinaries(ctx, canon.MustMarshal(params))
		return err
	})
	return record, err
}

// withBoth opens both builds. Unless a provider was named, it first tries the one that is done soonest:
// builtin for the list, and for code the one that decompiles without analysing the whole program.
func (d *diffRun) withBoth(ctx context.Context, needsCode bool, use func(s *session.Session, older, newer session.Opened) error) error {
	config, err := d.checkedConfig(onceEach(d.notice))
	if err != nil {
		return err
	}
	with := func(provider string) (unfit bool, err error) {
		s := session.New(config)
		var opened [2]session.Opened
		for i := 0; i < len(opened) && err == nil; i++ {
			request := d.request(d.Paths[i])
			if request.ProviderID = provider; i == 0 && d.carryTo == "" {
				request.AnnotationsPath = d.oldAnnotations
			}
			opened[i], err = s.Open(ctx, request)
		}
		if unfit = err != nil; !unfit {
			err = use(s, opened[0], opened[1])
		}
		return unfit || fault.Is(err, fault.CapabilityUnavailable), firstOf(d.notice, err, s.Close(context.WithoutCancel(ctx)))
	}
	if cmp.Or(d.id, config.Default, session.Auto) == session.Auto {
		soonest := builtin.ID
		if needsCode {
			soonest = quick.ID
		}
		if unfit, err := with(soonest); !unfit {
			return err
		}
	}
	_, err = with(d.id)
	return err
}

func (d *diffRun) writePageFile(record *evidence.Record) error {
	if d.html == "" {
		return nil
	}
	if _, err := atomicfile.Write(d.html, true, func(w io.Writer) error { return render.BinaryComparisonHTML(w, record, d.Paths) }); err != nil {
		return fault.File("write the page", d.html, err)
	}
	return nil
}
