package builtin

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/testdata/transcripts"
)

// recordedRefs maps each address to the instructions that refer to it in Ghidra's dossiers.
func recordedRefs(t *testing.T, name string) map[string][]string {
	recording, err := transcripts.Files.ReadFile(name + ".jsonl")
	testenv.Must(t, err)
	sources := map[string][]string{}
	for line := range bytes.Lines(recording) {
		exchange := canon.Value(bytes.TrimSpace(line))
		if exchange.Get("ask").Get("operation").Text() != ops.AnalyzeFunction || len(exchange.Get("result")) == 0 {
			continue
		}
		for _, edge := range decode[[]result.Edge](t, exchange.Get("result").Get("outgoing_references")) {
			if to := edge.TargetAddress; !strings.HasPrefix(to, "stack:") && !slices.Contains(sources[to], edge.SourceAddress) {
				sources[to] = append(sources[to], edge.SourceAddress)
			}
		}
	}
	return sources
}

func TestScannedXrefsAgreeWithGhidra(t *testing.T) {
	// Ghidra puts the reference to an indexed table on the load, and we on the instruction that completes its address.
	for name, loads := range map[string]map[string]string{
		"ledger-mips":    {"0x111fc": "0x11204", "0x11248": "0x11254"},
		"ledger-powerpc": {"0x1000120c": "0x10001210", "0x10001258": "0x10001260"},
		"ledger-riscv64": {"0x111be": "0x111c6", "0x111f6": "0x11200"},
	} {
		s, ours := fixture(t, name), map[string][]string{}
		s.answer(ops.ListProcedures, nil)
		image := s.Analysis.(*analysis).image
		for _, section := range image.Sections {
			for addr := section.Addr; addr < section.End(); addr++ {
				to := result.FormatAddress(addr)
				for _, from := range ask[[]string](s, ops.Xrefs, args{"address": to}) {
					if load, ok := loads[from]; ok {
						from = load
					}
					if image.SectionAt(offset(t, from)).HoldsCode() {
						ours[to] = append(ours[to], from)
					}
				}
			}
		}
		if theirs := recordedRefs(t, name); len(theirs) == 0 || !maps.EqualFunc(ours, theirs, slices.Equal) {
			t.Errorf("%s: found %v, Ghidra %v", name, ours, theirs)
		}
		if limitations := s.answer(ops.Xrefs, args{"address": "grade"}).Limitations; !slices.Contains(limitations, scannedOnly) {
			t.Errorf("%s: %q", name, limitations)
		}
	}
}

func TestOtherEncodingsAreNotScanned(t *testing.T) {
	const flags, firstSegmentFlags = 36, 52 + 24
	for _, c := range []struct {
		fixture  string
		at, bits uint32
	}{
		{"ledger-mips", flags, 0x04000000},                // MIPS16
		{"ledger-mips", flags, 0x02000000},                // microMIPS
		{"ledger-mips", flags, 0xe0000000},                // release 2 becomes 6
		{"ledger-powerpc", firstSegmentFlags, 0x10000000}, // VLE
	} {
		file := fixtureBytes(t, c.fixture)
		binary.BigEndian.PutUint32(file[c.at:], binary.BigEndian.Uint32(file[c.at:])^c.bits)
		open(t, writeTemp(t, file)).refusal(ops.Xrefs, args{"address": "grade"}, fault.CapabilityUnavailable)
	}
}
