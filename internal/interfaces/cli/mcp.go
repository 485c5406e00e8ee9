package cli

import (
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"strconv"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/interfaces/mcpserver"
)

func (a *app) mcpCommand() *cobra.Command {
	var flags providerFlags
	var compact bool
	var annotations annotationsFlag
	cmd := &cobra.Command{
		Use: "mcp", Short: "Serve an AI agent over MCP, on standard input and output", GroupID: mainGroup,
		Example: "  rea mcp --compact", Args: argumentCount(0, 0),
		RunE: func(cmd *cobra.Command, _ []string) error {
			// Standard output belongs to the protocol, so errors go to the log.
			log := slog.New(slog.NewJSONHandler(a.stderr, nil))
			options, err := serverOptions(&flags, log)
			options.Session.AnnotationsPath = annotations.path()
			if options.Compact = compact; err == nil {
				err = a.serve(cmd.Context(), options)
			}
			if err != nil {
				envelope := fault.From(err)
				log.Error(envelope.Message, "code", envelope.Code, "remediation", envelope.Remediation.Action)
				return exitStatus(1)
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&compact, "compact", false, "Reply briefly and in pages, unless a call asks for the full view")
	annotations.add(cmd)
	flags.add(cmd, a.registry)
	return cmd
}

// serve stops the server as a signal would when its output fails, so that the saves in its line still happen.
func (a *app) serve(ctx context.Context, options mcpserver.Options) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	out := &stoppingWriter{Writer: a.stdout, stop: stop}
	err := mcpserver.Serve(ctx, a.stdin, out, options)
	if failure := out.failure.Load(); failure != nil {
		return errors.Join(err, *failure)
	}
	return err
}

type stoppingWriter struct {
	io.Writer
	stop    func()
	failure atomic.Pointer[error]
}

func (w *stoppingWriter) Write(p []byte) (int, error) {
	if _, err := w.Writer.Write(p); err != nil {
		w.failure.CompareAndSwap(nil, &err)
		w.stop()
	}
	return len(p), nil
}

func serverOptions(flags *providerFlags, log *slog.Logger) (options mcpserver.Options, err error) {
	options.Log = log
	setting := cmp.Or(os.Getenv("REA_MCP_MAX_RESPONSE_BYTES"), strconv.Itoa(mcpserver.MinResponseBytes))
	if options.MaxResponseBytes, err = strconv.Atoi(setting); err != nil || options.MaxResponseBytes < mcpserver.MinResponseBytes {
		return options, fault.New(fault.ConfigurationInvalid, "REA_MCP_MAX_RESPONSE_BYTES takes a number of at least %d, not %.40q.", mcpserver.MinResponseBytes, setting).
			Remedy("Correct or unset it.")
	}
	if options.Session, err = flags.config(func(line string) { log.Info(line) }); err == nil && flags.id != "" {
		if options.Session.Default = flags.id; flags.id != session.Auto {
			_, err = options.Session.Find(flags.id)
		}
	}
	if err == nil {
		options.Session.EngineMemory, err = engineMemory()
	}
	return options, err
}

func engineMemory() (bytes int64, err error) {
	setting := os.Getenv("REA_MCP_ENGINE_MEMORY_MB")
	if setting == "" {
		return session.DefaultEngineMemory, nil
	}
	mebibytes, err := strconv.ParseInt(setting, 10, 32)
	if err != nil || mebibytes < 1 {
		return 0, fault.New(fault.ConfigurationInvalid, "REA_MCP_ENGINE_MEMORY_MB takes a whole number from 1, not %.40q.", setting).Remedy("Correct or unset it.")
	}
	return mebibytes << 20, nil
}
