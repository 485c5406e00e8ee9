package builtin

import (
	"path/filepath"
	"testing"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/internal/testenv"
)

type directCall struct{ site, destination string }

// directCalls lists the calls and tail calls whose destination is in the instruction.
func directCalls(s subject) map[directCall]bool {
	calls := map[directCall]bool{}
	for _, row := range s.ownFunctions() {
		for _, edge := range ask[result.ProcedureReferences](s, ops.ProcedureReferences, args{"procedure": row.Address}).References {
			if edge.Kind.Call && !edge.Kind.Computed {
				calls[directCall{edge.SourceAddress, edge.TargetAddress}] = true
			}
		}
	}
	return calls
}

// hasCall also finds a call that Ghidra has decoded but put in no function.
func hasCall(s subject, call directCall) bool {
	for _, ref := range ask[result.Instruction](s, ops.InspectInstruction, args{"address": call.site}).References {
		if ref.Call && ref.TargetAddress == call.destination {
			return true
		}
	}
	return false
}

// CompareCallsWith is for a test outside the package, as Ghidra's adapter imports this one.
func CompareCallsWith(t *testing.T, provider session.Provider) {
	const maxSize = 1 << 20 // Ghidra takes minutes beyond this
	paths := corpus(t)
	if !provider.Describe().Installed {
		testenv.SkipLive(t, "Ghidra is not installed")
	}
	var allAgreed, allFound share
	for _, path := range paths {
		if fileSize(t, path) > maxSize {
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			reference := openWith(t, provider, path, target.Options{})
			ours, theirs := directCalls(open(t, path)), directCalls(reference)
			var agreed, found share
			for call := range ours {
				agreed.count(theirs[call] || hasCall(reference, call), offset(t, call.site))
			}
			for call := range theirs {
				found.count(ours[call], offset(t, call.site))
			}
			t.Logf("ours in Ghidra's %v, Ghidra's in ours %v", agreed, found)
			allAgreed.add(agreed)
			allFound.add(found)
		})
	}
	allAgreed.require(t, "our direct calls that Ghidra has", 98)
	allFound.require(t, "Ghidra's direct calls that we have", 95)
}
