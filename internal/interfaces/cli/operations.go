package cli

import (
	"bufio"
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/interfaces/render"
	"github.com/rea-conform/rea/internal/interfaces/view"
)

const exampleTarget = "fixtures/ledger-arm64-O1"

var groupIDs = [...]string{ops.MainGroup: mainGroup, ops.CommonGroup: commonGroup, ops.DetailGroup: detailGroup, ops.EditGroup: editGroup}

// question is the command for one operation.
type question struct {
	*app
	op ops.Operation
	inquiryFlags

	filter     string // lists
	fileOffset string // decompile
	kind       string // search
	all        bool   // batch-decompile
	dot        bool   // get-call-graph
	header     string // define-native-data-types
}

// operationCommands returns the one command that the arguments start with, or else all, for help and suggestions.
func (a *app) operationCommands(args []string) []*cobra.Command {
	if len(args) > 0 {
		if op, ok := ops.FindCommand(args[0]); ok {
			return []*cobra.Command{(&question{app: a, op: op}).command()}
		} else if args[0] == "search" {
			return []*cobra.Command{a.searchCommand()}
		}
	}
	var commands []*cobra.Command
	for _, op := range ops.All() {
		commands = append(commands, (&question{app: a, op: op}).command())
	}
	return append(commands, a.searchCommand())
}

func (a *app) searchCommand() *cobra.Command {
	q := &question{app: a}
	q.op, _ = ops.Find(ops.SearchStrings)
	q.op.Commands, q.op.Group, q.op.Summary = []string{"search"}, ops.MainGroup, "Search the strings, the function names or the pseudocode"
	cmd := q.command()
	cmd.Aliases = nil
	cmd.Flags().StringVar(&q.kind, "kind", "strings", "What to search: strings, procedures or pseudocode")
	completeWith(cmd, "kind", "strings", "procedures", "pseudocode")
	code, _ := ops.Find(ops.SearchPseudocode)
	lines, _ := code.Param("context")
	lines.Help += ", in pseudocode"
	parameters{lines}.addFlags(cmd)
	return cmd
}

func (q *question) command() *cobra.Command {
	names, params := q.op.CommandNames(), parameters(q.op.Params)
	usage, most := params.usage()
	cmd := &cobra.Command{
		Use: names[0] + " PATH" + usage, Aliases: names[1:], GroupID: groupIDs[q.op.Group],
		Short: q.op.Summary, Long: q.op.Summary + ".\n\n" + q.op.Use,
		Example: strings.TrimRight("  rea "+names[0]+" "+exampleTarget+" "+params.example(canon.Value(q.op.Example)), " "),
		Args:    argumentCount(1, 1+most), RunE: q.run, ValidArgsFunction: q.complete,
	}
	cmd.Flags().SortFlags = false
	params.addFlags(cmd)
	switch q.op.Name {
	case ops.ProcedurePseudoCode:
		cmd.Flags().StringVar(&q.fileOffset, "file-offset", "", "Choose the function by an `offset` in the file, such as 0x638")
	case ops.BatchDecompile:
		cmd.Flags().BoolVar(&q.all, "all", false, "Decompile every function except imports and their stubs")
	case ops.DefineDataTypes:
		cmd.Flags().StringVar(&q.header, "file", "", "Read the declarations from this `file`, such as a C header")
		cmd.MarkFlagsMutuallyExclusive("file", "declarations")
	case ops.GetCallGraph:
		cmd.Flags().BoolVar(&q.dot, "dot", false, "Write the graph for Graphviz")
	}
	if q.op.Lists {
		cmd.Flags().StringVar(&q.filter, "filter", "", "Show only the rows that contain this `text`, in upper or lower case")
	}
	parameters(view.Params(q.op)).addFlags(cmd)
	q.annotations.addWithDebugFile(cmd)
	if q.edits = q.op.Mutates; !q.edits {
		q.addSnapshot(cmd, "Answer from this snapshot `file` if it can, and add a new answer to it")
	}
	q.addBundle(cmd)
	q.add(cmd, q.registry)
	return cmd
}

// readRequest turns the command line into a request, refusing a wrong argument before any file is opened.
func (q *question) readRequest(cmd *cobra.Command, args []string) (request session.Request, shape view.Shape, err error) {
	switch {
	case q.fileOffset != "" && (len(args) > 0 || cmd.Flags().Changed("procedure")):
		return request, shape, usageError(cmd, "Give a procedure or --file-offset, not both.")
	case q.fileOffset != "" && !isFileOffset(q.fileOffset):
		return request, shape, usageError(cmd, "The flag --file-offset takes 0x and hex digits, not %.40q.", q.fileOffset)
	case q.fileOffset != "":
		args = []string{"file-offset:" + q.fileOffset}
	case q.op.Name == ops.BatchDecompile && q.all == (len(args) > 0):
		return request, shape, usageError(cmd, "Give the functions to decompile, or --all.")
	case q.kind == "pseudocode":
		q.op, _ = ops.Find(ops.SearchPseudocode)
	case q.kind != "" && cmd.Flags().Changed("context"):
		return request, shape, usageError(cmd, "The flag --context needs --kind pseudocode.")
	case q.kind == "procedures":
		q.op, _ = ops.Find(ops.SearchProcedures)
	case cmd.Flags().Changed("kind") && q.kind != "strings":
		return request, shape, usageError(cmd, "The flag --kind takes strings, procedures or pseudocode, not %.40q.", q.kind)
	}
	given, err := parameters(slices.Concat(q.op.Params, view.Params(q.op))).read(cmd, args)
	if err == nil && q.header != "" {
		given, err = withDeclarations(given, q.header)
	}
	if err == nil {
		shape, given, err = view.Take(q.op, given)
	}
	if err == nil && !q.all { // with --all the functions are not known yet
		given, err = q.op.Normalize(given)
	}
	shape.Filter = q.filter
	return session.Request{Operation: q.op.Name, Parameters: given}, shape, err
}

func isFileOffset(text string) bool {
	digits, prefixed := strings.CutPrefix(text, "0x")
	_, err := strconv.ParseUint(digits, 16, 64)
	return prefixed && err == nil
}

func (q *question) run(cmd *cobra.Command, args []string) error {
	request, shape, err := q.readRequest(cmd, args[1:])
	if err != nil {
		return err
	}
	ctx, stopProgress := q.showProgress(cmd.Context())
	defer stopProgress()
	return q.inquire(ctx, args[0], q.notice, func(in *inquiry) error {
		page, err := shape.Answer(ctx, q.dot || q.forReading(), func(ctx context.Context) (*evidence.Record, error) { return q.ask(ctx, in, request) })
		if err != nil {
			return err
		}
		// Save first, since printing can block. A failed save still prints the answer.
		unsaved := firstOf(q.notice, in.save(ctx, page.Record), q.addToBundle(page.Record))
		if stopProgress(); page.Record.Notice != "" {
			q.notice(page.Record.Notice)
		}
		return firstOf(q.notice, q.print(page), unsaved)
	})
}

func (q *question) ask(ctx context.Context, in *inquiry, request session.Request) (*evidence.Record, error) {
	if q.all {
		listed, err := in.Execute(ctx, session.Request{Operation: ops.ListProcedures})
		if err != nil {
			return nil, err
		}
		var rows []result.ProcedureRow
		if err := listed.Result.Decode(&rows); err != nil {
			return nil, err
		}
		request.Parameters = request.Parameters.With("addresses", canon.MustMarshal(workflow.OwnFunctions(rows)))
	}
	return in.Execute(ctx, request)
}

func (q *question) print(page *view.Page) error {
	if q.dot {
		q.printed = true
		out := bufio.NewWriter(q.stdout)
		return q.outputError(cmp.Or(render.DOT(out, page), out.Flush()))
	}
	return q.largeResult(page.JSON, func(p *render.Page) { p.Answer(page) })
}
