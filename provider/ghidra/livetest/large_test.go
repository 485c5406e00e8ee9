package livetest

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

func TestHugeSwitchDecompilesOrIsCancelledAndTheNextQuestionWorks(t *testing.T) {
	t.Parallel()
	var source strings.Builder
	source.WriteString("int small(int x) { return x + 41; }\nint dense(int x, int y) { switch (x) {\n")
	for i := range 5000 {
		fmt.Fprintf(&source, "case %d: return y + %d;\n", i, i*7)
	}
	// Every call may change every global, which is quick to analyse and slow to decompile.
	source.WriteString("} return 0; }\nint g[1001];\nvoid slow(void) {\n")
	for i := range 1000 {
		fmt.Fprintf(&source, "g[%d] = small(g[%d]);\n", i+1, i)
	}
	source.WriteString("}\nint start(int x) { slow(); return dense(x, small(x)); }\n")
	p := private(t, buildELF(t, source.String()), target.Options{}, nil)
	// Ghidra gives up on a table of more than 1024 entries, and the answer must say so.
	contains(t, notes(p.dossier(t, "dense").Limitations), "Could not recover jumptable")

	// More rounds than there are decompilers, so a cancellation that freed none would block the last question.
	for range 6 {
		ctx, cancel := context.WithTimeout(t.Context(), 500*time.Millisecond)
		_, err := p.call(ctx, ops.ProcedurePseudoCode, named("slow"))
		cancel()
		t.Log("outcome:", err)
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			t.Fatal(err)
		}
	}
	contains(t, p.dossier(t, "small").Pseudocode, "+ 0x29;")
}

// chain writes a program of n functions. Each has a string, calls the one before it, and calls hub.
func chain(n int) string {
	var source strings.Builder
	source.WriteString("const char *volatile last;\nvoid hub(const char *text) { last = text; }\nint f0(int x) { return x; }\n")
	for i := 1; i < n; i++ {
		fmt.Fprintf(&source, "int f%d(int x) { if (x == %[1]d) hub(\"message number %[1]d\"); return f%d(x) + 1; }\n", i, i-1)
	}
	fmt.Fprintf(&source, "int start(int x) { return f%d(x); }\n", n-1)
	return source.String()
}

// BenchmarkOperations times every operation on two programs, one ten times the other. An operation
// whose answer is the same size in both should take the same time. first-ms is the first call,
// which may have to index the program.
func BenchmarkOperations(b *testing.B) {
	for _, n := range []int{1_000, 10_000} {
		b.Run(fmt.Sprint("functions=", n), func(b *testing.B) {
			p := private(b, buildELF(b, chain(n)), target.Options{}, nil)
			segments := ask[[]result.Segment](b, p, ops.ListSegments, nil)
			text := find(b, segments, func(s result.Segment) bool { return s.Name == ".text" })
			// Found without a name, so that no index is built before it is timed.
			entry := ask[result.ByteSearch](b, p, ops.SearchBytes, args{"pattern": "55 48 89 e5", "start": text.Start}).Matches[99].Address
			examples := map[string]args{
				ops.SearchStrings:     {"pattern": "number 777$", "mode": "regex"},
				ops.SearchProcedures:  {"pattern": "hub"},
				ops.SearchBytes:       {"pattern": "de ad ?? ef"},
				ops.BatchDecompile:    {"addresses": []string{"f1", "f2"}},
				ops.TraceFeature:      {"query": "number 777"},
				ops.FindXrefsToName:   {"name": "f777"},
				ops.GetCallGraph:      at("start"),
				ops.TraceCallPath:     {"start": "f777", "goal": "f700"},
				ops.Xrefs:             at("f777"),
				ops.InspectDataType:   {"type": "/ELF/Elf64_Ehdr"},
				ops.AnnotateFunction:  {"procedure": entry, "name": "renamed"},
				ops.AnnotateVariable:  {"procedure": entry, "variable": "param_1", "type": "long"},
				ops.AnnotateAddress:   {"address": entry, "comment": "remark"},
				ops.DefineDataTypes:   {"declarations": "struct pair { int a, b; };"},
				ops.SetAddressName:    {"address": entry, "name": "renamed"},
				ops.SetAddressesNames: {"names": map[string]string{entry: "renamed"}},
			}
			// The bridge keeps recent pseudocode, so procedure_pseudo_code is timed without a decompilation.
			measure(b, p, "analyze_function of the hub", ops.AnalyzeFunction, named(text.Start))
			for _, op := range ops.All() {
				parameters := examples[op.Name]
				if _, takes := op.Param("procedure"); takes && parameters == nil {
					parameters = named("f777")
				} else if address, _ := op.Param("address"); address.Positional() && parameters == nil {
					parameters = at(entry)
				}
				measure(b, p, op.Name, op.Name, parameters)
			}
		})
	}
}

func measure(b *testing.B, p *program, title, operation string, parameters args) {
	b.Run(title, func(b *testing.B) {
		start := time.Now()
		size := len(p.answer(b, operation, parameters).Result)
		first := time.Since(start)
		for b.Loop() {
			p.answer(b, operation, parameters)
		}
		b.ReportMetric(first.Seconds()*1000, "first-ms")
		b.ReportMetric(float64(size), "answer-bytes")
	})
}
