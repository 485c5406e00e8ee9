package workflow

import (
	"context"
	"fmt"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/match"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// mipsBuild has one function at an entry, which loads a string's address in two halves. Its text is spelled as Ghidra's.
func mipsBuild(t *testing.T, entry, textAt uint64, text string, limit int) *match.Build {
	at := func(instruction uint64) string { return result.FormatAddress(entry + 4*instruction) }
	answers := map[string]any{
		ops.ListProcedures: []result.ProcedureRow{{Address: at(0), Value: generatedName("FUN", at(0))}},
		ops.ListStrings:    []result.Row{{Address: result.FormatAddress(textAt), Value: text}},
		ops.ProcedureAssembly: fmt.Sprintf("%s: slti at,a0,%#x\n%s: bne at,zero,0x%08x\n%s: _lui v0,%#x\n%s: addiu v0,v0,%#x\n%s: jr ra",
			at(0), limit, at(1), entry+16, at(2), textAt>>16, at(3), textAt&0xffff, at(4)),
		ops.ProcedureReferences: result.ProcedureReferences{References: []result.Edge{
			{SourceAddress: at(1), TargetAddress: at(4), Kind: result.ReferenceKind{Flow: true, Jump: true, Conditional: true}},
			{SourceAddress: at(3), TargetAddress: result.FormatAddress(textAt), Kind: result.ReferenceKind{Data: true}},
		}},
	}
	build, err := ReadBuild(t.Context(), Upstream{Call: func(_ context.Context, operation string, _ canon.Value) (evidence.Answer, error) {
		if answer, ok := answers[operation]; ok {
			return evidence.Answer{Result: canon.MustMarshal(answer)}, nil
		}
		return evidence.Answer{Result: canon.Value("[]")}, nil
	}})
	if err != nil {
		t.Fatal(err)
	}
	return build
}

func TestAnyProcessorIsMatchedByWhatTheProviderReports(t *testing.T) {
	older := mipsBuild(t, 0x20280, 0x10200, "too long", 8)
	for want, newer := range map[string]*match.Build{
		"unchanged []":       mipsBuild(t, 0x40100, 0x30340, "too long", 8),
		"changed [constant]": mipsBuild(t, 0x40100, 0x30340, "too long", 9),
		"changed [string]":   mipsBuild(t, 0x20280, 0x10200, "too short", 8),
	} {
		if rows := match.Compare(older, newer).Rows; len(rows) != 1 || fmt.Sprint(rows[0].Status, " ", rows[0].Changes) != want {
			t.Errorf("got %+v, want %s\n%s", rows, want, newer.Listing(0))
		}
	}
}
