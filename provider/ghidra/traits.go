package ghidra

import (
	"runtime"
	"slices"

	"github.com/rea-conform/rea/core/ops"
)

func traits() ops.Traits {
	windows := runtime.GOOS == "windows"
	t := ops.Traits{Operations: map[string]ops.Capability{}, AdmitsSource: windows}
	for _, op := range ops.All() {
		if op.Composed() {
			continue
		}
		capability := ops.Capability{
			Effects:     []ops.Effect{ops.LaunchesProcess, ops.MayWriteFilesystem},
			Limitations: operationLimitations[op.Name],
		}
		switch {
		case op.Mutates:
			capability.Effects = slices.Insert(capability.Effects, 0, ops.MutatesArtifact)
			if windows {
				capability.Unavailable = "edits are not available on Windows."
			}
		case op.Name != ops.ListDocuments:
			capability.CachePolicy = ops.Snapshot
		}
		t.Operations[op.Name] = capability
	}
	return t
}
