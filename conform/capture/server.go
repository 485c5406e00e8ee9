package capture

import (
	"context"
	"fmt"
	"time"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/internal/harness/mcpclient"
	"github.com/rea-conform/rea/provider/replay/transcript"
)

// server is a `rea mcp` that is asked one thing at a time.
type server struct {
	client *mcpclient.Client
	ctx    context.Context // the process ends with it
	cancel context.CancelCauseFunc

	failure error  // once set, the server is gone
	log     string // its standard error, after a failure
}

// startServer starts a server in a folder. If that fails, every call says so.
func startServer(ctx context.Context, rea Rea, folder, fed string) *server {
	s := new(server)
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	cmd := rea(s.ctx, "mcp", "--transcript", fed)
	// The recorded server's budget is unknown, so no reply is to be refused for its size.
	cmd.Env = append(cmd.Environ(), "REA_MCP_MAX_RESPONSE_BYTES=2147483647")
	cmd.Dir, cmd.WaitDelay = folder, stopGrace
	s.client, s.failure = mcpclient.Start(cmd)
	_, _ = s.within(s.client.Greet) // the first call reports a failure
	return s
}

func (s *server) call(params canon.Node) (canon.Value, error) {
	return s.within(func(ctx context.Context) (canon.Value, error) {
		return s.client.Call(ctx, transcript.CallMethod, params)
	})
}

// within makes a request under the time limit. After any failure the server is not asked again.
func (s *server) within(request func(context.Context) (canon.Value, error)) (canon.Value, error) {
	if s.failure != nil {
		return nil, s.failure
	}
	defer time.AfterFunc(replyLimit, func() { s.cancel(fmt.Errorf("no reply came in %v", replyLimit)) }).Stop()
	response, err := request(s.ctx)
	if err != nil {
		s.failure, s.log = fmt.Errorf("`rea mcp` stopped answering: %w", err), s.client.Kill()
	}
	return response, s.failure
}

func (s *server) stop() {
	defer s.cancel(nil)
	if s.client != nil {
		s.client.Stop(stopGrace)
	}
}
