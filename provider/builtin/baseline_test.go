package builtin

import (
	"cmp"
	"crypto/sha256"
	"flag"
	"fmt"
	"hash"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/core/target"
	"github.com/rea-conform/rea/core/workflow"
	"github.com/rea-conform/rea/internal/testenv"
)

const (
	baselineFile    = "testdata/baseline/digests.txt"
	baselineCommand = "go test ./provider/builtin -run TestBaseline -update"
	baselineHeader  = "# target, operation, then digests of the profile, the questions and the answers. Written by: " + baselineCommand + "\n"
)

var updateBaseline = flag.Bool("update", false, "record "+baselineFile+" again, unless an answer changed under an unchanged profile")

// One query id must always have one answer, so an answer may change only together with its profile's digest.
func TestBaseline(t *testing.T) {
	recorded, current := parseBaseline(t, testenv.Content(t, baselineFile)), baseline{}
	for name, request := range baselineTargets(t) {
		current.add(t, name, request)
	}
	switch changed := current.changedSince(recorded); {
	case len(changed) > 0:
		t.Fatalf("these answers changed under an unchanged profile digest:\n\t%s\n"+
			"Undo that, or move a contract's version in newProfile (for a composed operation, its Revision) and run: %s",
			strings.Join(changed, "\n\t"), baselineCommand)
	case *updateBaseline:
		testenv.Must(t, os.WriteFile(baselineFile, []byte(current.String()), 0o600))
	case !maps.Equal(current, recorded):
		t.Fatalf("a profile digest or the questions have moved; record the baseline again with: %s", baselineCommand)
	}
}

// baselineTargets holds each format and processor that the provider reads.
func baselineTargets(t *testing.T) map[string]session.OpenRequest {
	targets := map[string]session.OpenRequest{}
	for _, name := range []string{
		"ledger-arm64-O1", "ledger-arm64-O2", "ledger-mips", "ledger-powerpc", "ledger-riscv64", "ledger-x86_64",
		"ledger-x86_64-stripped", "ledger-x86_64.exe", "quirks-x86_64", "seh-x86.exe", "shapes-x86_64",
	} {
		targets[name] = session.OpenRequest{Path: testenv.Fixture(t, name)}
	}
	for _, name := range []string{"elf-arm", "elf-arm64.so", "elf-hexagon", "elf-x86.so", "elf-x86_64-high", "elf-x86_64.o", "pe-arm64.exe"} {
		targets[name] = session.OpenRequest{Path: filepath.Join(filepath.Dir(baselineFile), name)}
	}
	for _, name := range []string{"calls.so", "calls.dll", "calls-x86-stripped", "handlers-stripped.so", "texts-arm64.so", "texts-offsets.so"} {
		targets[name] = session.OpenRequest{Path: filepath.Join("testdata", "links", name)}
	}
	for _, slice := range []string{target.AMD64, target.ARM64} {
		targets["ledger-universal:"+slice] = session.OpenRequest{Path: testenv.Fixture(t, "ledger-universal"), Options: target.Options{Architecture: slice}}
	}
	raw := func(architecture, path, entry string) {
		targets["raw:"+architecture] = session.OpenRequest{Path: path, Options: target.Options{Format: target.Raw, Architecture: architecture, EntryPoint: entry}}
	}
	raw(target.ARM, testenv.Fixture(t, "ledger-arm.raw"), "0x8000")
	for architecture, code := range map[string]string{
		target.X86:     "bf0c000080 e801000000 c3 c3 00", // mov edi, 0x8000000c; call; ret; ret
		target.AMD64:   "bf0c000080 e801000000 c3 c3 00",
		target.ARM64:   "80000010 02000094 c0035fd6 c0035fd6 00000000", // adr x0; bl; ret; ret
		target.M68K:    "4e71 4e75",                                    // nop; rts
		target.MOS6502: "ea 60",                                        // nop; rts
	} {
		entry := "0x80000000"
		if architecture == target.MOS6502 {
			entry = "0x8000"
		}
		raw(architecture, writeTemp(t, fromHex(t, code)), entry)
	}
	return targets
}

// baseline is keyed by a target's name and an operation.
type baseline map[string]baselineRow

// baselineRow holds shortened digests. That of the questions covers the target's bytes.
type baselineRow struct{ profile, questions, answers string }

func parseBaseline(t *testing.T, text string) baseline {
	b := baseline{}
	for line := range strings.Lines(strings.TrimPrefix(text, baselineHeader)) {
		cells := strings.Fields(line)
		if len(cells) != 5 {
			t.Fatalf("%s has the malformed line %q; restore the file from version control", baselineFile, line)
		}
		b[cells[0]+" "+cells[1]] = baselineRow{cells[2], cells[3], cells[4]}
	}
	return b
}

func (b baseline) String() string {
	var text strings.Builder
	for _, key := range slices.Sorted(maps.Keys(b)) {
		fmt.Fprintln(&text, key, b[key].profile, b[key].questions, b[key].answers)
	}
	return baselineHeader + text.String()
}

// changedSince lists the rows whose questions have other answers under the same profile.
// Questions that come from answers cannot hide a change, since the row of those answers shows it.
func (b baseline) changedSince(recorded baseline) (changed []string) {
	for _, key := range slices.Sorted(maps.Keys(b)) {
		if now, then := b[key], recorded[key]; now.profile == then.profile && now.questions == then.questions && now.answers != then.answers {
			changed = append(changed, key)
		}
	}
	return changed
}

// add sweeps a target, and adds a row for each operation.
func (b baseline) add(t *testing.T, name string, request session.OpenRequest) {
	s := session.New(session.Config{Providers: []session.Registration{{ID: ID, Provider: New()}}})
	defer s.Close(t.Context())
	_, err := s.Open(t.Context(), request)
	testenv.Must(t, err)
	status, err := s.Status(t.Context())
	testenv.Must(t, err)

	questions, answers := map[string]hash.Hash{}, map[string]hash.Hash{}
	sweepForBaseline(func(operation string, arguments args) canon.Value {
		if status.Terms.Traits.Refusal(operation) != "" {
			return nil
		}
		if questions[operation] == nil {
			questions[operation], answers[operation] = sha256.New(), sha256.New()
		}
		parameters := canon.MustMarshal(arguments)
		fmt.Fprintln(questions[operation], status.Target.SHA256, parameters)
		record, err := s.Execute(t.Context(), session.Request{Operation: operation, Parameters: parameters})
		if err != nil { // an error is never cached, so its wording is free to change
			fmt.Fprintln(answers[operation], fault.From(err).Code)
			return nil
		}
		fmt.Fprintln(answers[operation], record.ID)
		return record.Result
	})
	for _, op := range ops.All() {
		if op.Mutates || status.Terms.Traits.Refusal(op.Name) != "" {
			continue
		}
		if questions[op.Name] == nil {
			t.Fatalf("sweepForBaseline never asks %s about %s", op.Name, name)
		}
		profile := status.Terms.Profile
		if op.Composed() {
			profile = workflow.Profile(op, profile)
		}
		b[name+" "+op.Name] = baselineRow{profile.Digest[:12], fmt.Sprintf("%.6x", questions[op.Name].Sum(nil)), fmt.Sprintf("%.6x", answers[op.Name].Sum(nil))}
	}
}

// sweepForBaseline asks about the whole binary, and about each of its functions, instructions, names, strings and segments.
func sweepForBaseline(ask func(operation string, arguments args) canon.Value) {
	for _, operation := range []string{ops.ListDocuments, ops.InspectLoadImage, ops.ReadInventorySummary, ops.BinaryOverview, ops.ListImports, ops.ListExports} {
		ask(operation, nil)
	}
	for _, operation := range []string{ops.SearchStrings, ops.SearchProcedures} {
		ask(operation, args{"pattern": "GRADE"})
		ask(operation, args{"pattern": "^_?[a-z]+$", "mode": "regex", "case_sensitive": true})
	}
	ask(ops.SearchBytes, args{"pattern": "00 ?? 00"})
	ask(ops.TraceFeature, args{"query": "e"})

	// What is not there comes first, so that every operation is asked even about a file with no function.
	addresses, functions, names := []string{"0x1"}, []string{"no_such_name"}, []string{"no_such_name"}
	for _, operation := range []string{ops.ListSegments, ops.ListStrings, ops.ListNames, ops.ListProcedures} {
		for _, row := range ask(operation, nil).Elements() {
			address := cmp.Or(row.Get("address").Text(), row.Get("start").Text())
			addresses = append(addresses, address)
			switch operation {
			case ops.ListNames:
				names = append(names, row.Get("value").Text())
			case ops.ListProcedures:
				functions = append(functions, address)
			}
		}
	}
	for _, name := range names {
		ask(ops.ProcedureAddress, args{"procedure": name})
		ask(ops.FindXrefsToName, args{"name": name})
	}
	instructions := []string{"0x1"}
	for _, function := range functions {
		for _, operation := range []string{
			ops.AnalyzeFunction, ops.InspectAPI, ops.ProcedureInfo, ops.ReadFunctionInstructions, ops.ProcedureCallers, ops.ProcedureCallees, ops.ProcedureReferences,
		} {
			ask(operation, args{"procedure": function})
		}
		ask(ops.ProcedureReferences, args{"procedure": function, "direction": "incoming"})
		ask(ops.GetCallGraph, args{"address": function})
		ask(ops.TraceCallPath, args{"start": function, "direction": "backward"})
		for line := range strings.Lines(ask(ops.ProcedureAssembly, args{"procedure": function}).Text()) {
			address, _, _ := strings.Cut(line, ":")
			instructions = append(instructions, address)
		}
	}
	for _, address := range addresses {
		for _, operation := range []string{ops.Xrefs, ops.FindUses, ops.AddressName, ops.ResolveContainingProcedure, ops.AddressToFileOffset, ops.ReadBytes} {
			ask(operation, args{"address": address})
		}
	}
	for _, address := range instructions {
		ask(ops.InspectInstruction, args{"address": address})
		ask(ops.ResolveCallTargets, args{"address": address})
	}
}
