//go:build unix

package target

import (
	"path/filepath"
	"syscall"
	"testing"

	"github.com/rea-conform/rea/core/fault"
)

func TestPipeWithoutWriterIsRefusedWithoutBlocking(t *testing.T) {
	path := filepath.Join(t.TempDir(), "pipe")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Skipf("no named pipe: %v", err)
	}
	if _, err := Open(path, Options{}); !fault.Is(err, fault.TargetUnavailable) {
		t.Error(err)
	}
}
