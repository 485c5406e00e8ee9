package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/interfaces/providers"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

var overwrite = ops.Param{Name: "overwrite", Kind: ops.Bool, Default: "false", Help: "Replace an existing file"}

// arguments are the normalized arguments of a session tool.
type arguments struct {
	canon.Value
	request *mcp.CallToolRequest
}

func (a arguments) text(name string) string { return a.Get(name).Text() }

func (a arguments) overwrite() bool { return a.Get(overwrite.Name).String() == "true" }

// path returns a path argument with ~ expanded, since no shell has done that.
func (a arguments) path(name string) string { return userfile.ExpandHome(a.text(name)) }

// file returns a path argument in absolute form, so that a receipt says where the file is.
func (a arguments) file(name string) string { return userfile.Absolute(a.path(name)) }

// sessionTool makes a tool that replies with {result}.
func sessionTool(run func(context.Context, arguments) (any, error), does effect, op ops.Operation) tool {
	return tool{Operation: op, effect: does, run: func(ctx context.Context, given canon.Value, request *mcp.CallToolRequest) (reply, error) {
		normalized, err := op.Normalize(given)
		if err != nil {
			return reply{}, err
		}
		result, err := run(ctx, arguments{normalized, request})
		if err != nil {
			return reply{}, err
		}
		return reply{Value: canon.Join(canon.Object{"result": canon.MustMarshal(result)})}, nil
	}}
}

func (s *server) sessionTools() []tool {
	return []tool{
		sessionTool(s.open, adds, ops.Operation{
			Name:    "open_binary",
			Summary: "Open an ELF, Mach-O, PE or raw binary",
			Use:     "Call it before any analysis tool. It only identifies the file; the first question runs the analysis. Other binaries stay open. Give the result's `target` to any tool to ask about this one; the default is the last opened.",
			Params: []ops.Param{
				{Name: "path", Required: true, Help: "The file, or sha256:<hex> if a snapshot file or transcript has its answers"},
				{Name: "format", Enum: []string{target.Raw}, Help: "For bare machine code; needs architecture and entry_point"},
				{Name: "architecture", Help: "The slice of a universal Mach-O, or the processor of a raw image: " + target.RawChoices},
				{Name: "entry_point", Help: "Address of a raw image's first byte (code, or a Cortex-M vector table), such as 0x8000"},
				{Name: "provider_id", Help: providers.Choices(providers.IDs(s.Session))},
				{Name: "snapshot_path", Help: "Snapshot file whose answers to reuse"},
				{Name: "annotations_path", Help: "Text file of names, types and comments to apply, and to save edits in; created if need be"},
				{Name: "debug_file", Help: "Separate DWARF file, dSYM or PDB"},
			},
			Example: `{"path":"/bin/ls"}`,
		}),
		sessionTool(s.close, destroys, ops.Operation{
			Name:    "close_binary",
			Summary: "Close one binary, discarding edits that are in no annotations file",
			Use:     "Closing the last one discards the Evidence too. With snapshot_path it first saves the cached answers and the binary's Evidence; if that fails, nothing is closed.",
			Params:  []ops.Param{{Name: "snapshot_path", Help: "Snapshot file to write"}, overwrite, targetParam},
			Example: `{}`,
		}),
		sessionTool(s.status, reads, ops.Operation{
			Name:    "binary_session",
			Summary: "Report the open binaries, the providers and the cache",
			Use:     "Use it to see what is open, how far each analysis is, and which tools a provider can answer. It starts no analysis.",
			Params:  []ops.Param{targetParam},
			Example: `{}`,
		}),
		sessionTool(s.exportBundle, destroys, ops.Operation{
			Name:    "export_evidence_bundle",
			Summary: "Save all the session's Evidence to a file",
			Use:     "Use it before close_binary, to keep the full records behind your findings.",
			Params:  []ops.Param{{Name: "path", Required: true, Help: "Bundle file to write"}, overwrite},
			Example: `{"path":"findings.json"}`,
		}),
		sessionTool(s.importBundle, adds, ops.Operation{
			Name:    "import_evidence_bundle",
			Summary: "Verify a bundle file and add its records to the session's Evidence",
			Use:     "Use it to inspect or compare earlier findings. Its answers are not replayed: for that, give snapshot_path to open_binary.",
			Params:  []ops.Param{{Name: "path", Required: true, Help: "Bundle file to read"}},
			Example: `{"path":"findings.json"}`,
		}),
		sessionTool(s.getBundle, reads, ops.Operation{
			Name:    "get_evidence_bundle",
			Summary: "List or fetch the session's Evidence",
			Use:     "Use it to find a record's id, or to get the full record behind a brief reply.",
			Params:  evidence.InspectParams,
			Example: `{"detail":"summary","filters":{"operation":"analyze_function"}}`,
		}),
	}
}

func (s *server) open(ctx context.Context, a arguments) (any, error) {
	return s.session.Open(ctx, session.OpenRequest{
		Path: a.path("path"), ProviderID: a.text("provider_id"), SnapshotPath: a.file("snapshot_path"), AnnotationsPath: a.file("annotations_path"),
		Options: target.Options{Format: a.text("format"), Architecture: a.text("architecture"), EntryPoint: a.text("entry_point"), DebugFile: a.file("debug_file")},
	})
}

func (s *server) close(ctx context.Context, a arguments) (any, error) {
	if path := a.file("snapshot_path"); path != "" {
		return s.session.CloseWithSnapshot(ctx, a.text(targetParam.Name), path, a.overwrite())
	}
	return nil, s.session.CloseTarget(ctx, a.text(targetParam.Name))
}

func (s *server) exportBundle(ctx context.Context, a arguments) (any, error) {
	return s.session.ExportBundle(ctx, a.file("path"), a.overwrite())
}

func (s *server) importBundle(ctx context.Context, a arguments) (any, error) {
	return s.session.ImportBundle(ctx, a.file("path"))
}

func (s *server) getBundle(ctx context.Context, a arguments) (any, error) {
	bundle, err := s.session.Bundle(ctx)
	if err != nil {
		return nil, err
	}
	return bundle.Inspect(a.Value)
}
