package quick_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/session"
	"github.com/rea-conform/rea/internal/plumbing/parallel"
	"github.com/rea-conform/rea/internal/testenv"
	"github.com/rea-conform/rea/provider/quick"
)

const (
	// fullSuffix follows a binary's name to give that of the file which keeps the full analysis's pseudocode.
	fullSuffix = ".full.json"
	sampleSize = 200
	// One longer function can take the decompiler many minutes.
	longestSampled = 16 << 10
	patience       = 2 * time.Minute
)

var differences = flag.String("differences", "", "write both texts of each function that differs into this `folder`")

// TestAgreement prints how often the pseudocode is the full analysis's, for each binary in the folder that REA_TEST_CORPUS names.
func TestAgreement(t *testing.T) {
	folder := os.Getenv("REA_TEST_CORPUS")
	if folder == "" {
		t.Skip("REA_TEST_CORPUS names no folder of binaries")
	}
	paths, _ := filepath.Glob(filepath.Join(folder, "*"))
	paths = slices.DeleteFunc(paths, func(path string) bool { return strings.HasSuffix(path, fullSuffix) })
	if len(paths) == 0 {
		t.Fatalf("%s holds no binary", folder)
	}
	all := tally{faults: map[fullFault]int{}}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			full := keptFullPseudocode(t, path)
			t.Run("quick", func(t *testing.T) {
				one := tally{faults: map[fullFault]int{}}
				for _, a := range compare(t, path, full) {
					one.add(a)
					all.add(a)
				}
				t.Logf("%v; %d left out", one, len(full)-one.compared)
			})
		})
	}
	t.Log(all)
}

// agreement says in what two texts of a function agree, and if they differ, what the full one can be shown to have wrong.
type agreement struct {
	text, calls bool
	fault       fullFault
}

// tally counts the functions of a sample.
type tally struct {
	compared, sameText, sameCalls int
	// Of the functions that differ, faults counts those with a fault, and extraCalls those whose calls differ where the full analysis runs on.
	faults     map[fullFault]int
	extraCalls int
}

func (t *tally) add(a agreement) {
	t.compared++
	for counter, counts := range map[*int]bool{&t.sameText: a.text, &t.sameCalls: a.calls, &t.extraCalls: !a.calls && a.fault == runsOn} {
		if counts {
			*counter++
		}
	}
	if a.fault != "" {
		t.faults[a.fault]++
	}
}

func (t tally) String() string {
	percent := func(n int) float64 { return 100 * float64(n) / float64(t.compared) }
	faulty := 0
	for _, count := range t.faults {
		faulty += count
	}
	return fmt.Sprintf("%d compared: %.1f%% same pseudocode, and %.1f%% with a fault in the full one %v; %.1f%% same calls, and %.1f%% where it runs on",
		t.compared, percent(t.sameText), percent(faulty), t.faults, percent(t.sameCalls), percent(t.extraCalls))
}

// compare leaves out what is no entry for the quick provider, as when Ghidra splits a function.
func compare(t *testing.T, path string, full map[string]string) (found []agreement) {
	s := open(t, quick.New(liveGhidra(t)), path)
	var sampled []string
	var entries []uint64
	for _, row := range ask[[]result.ProcedureRow](t, s, ops.ListProcedures, nil) {
		if !row.Procedure.External {
			entries = append(entries, hex(row.Address))
		}
		if full[row.Address] != "" {
			sampled = append(sampled, row.Address)
		}
	}
	witness, texts := newWitness(t, path, entries), decompileAll(t, s, sampled)
	for _, entry := range sampled {
		agrees := judge(entry, full[entry], texts[entry])
		if !agrees.text {
			agrees.fault = witness.faultOf(hex(entry), full[entry], texts[entry])
		}
		if found = append(found, agrees); !agrees.text && *differences != "" {
			name := filepath.Join(*differences, fmt.Sprintf("%s-calls=%v-fault=%v-%s", filepath.Base(path), agrees.calls, agrees.fault != "", entry))
			testenv.Must(t, errors.Join(os.WriteFile(name+".full", []byte(full[entry]), 0o600), os.WriteFile(name+".quick", []byte(texts[entry]), 0o600)))
		}
	}
	return found
}

// keptFullPseudocode runs the full analysis only if its pseudocode is not yet beside the binary.
func keptFullPseudocode(t *testing.T, path string) (full map[string]string) {
	text, err := os.ReadFile(path + fullSuffix)
	if err == nil {
		err = json.Unmarshal(text, &full)
	} else if errors.Is(err, fs.ErrNotExist) {
		full = fullPseudocode(t, path)
		err = os.WriteFile(path+fullSuffix, canon.MustMarshal(full), 0o600)
	}
	if err != nil {
		t.Fatal(err)
	}
	return full
}

// fullPseudocode decompiles the functions whose addresses have the lowest digests, which is a fixed random sample.
func fullPseudocode(t *testing.T, path string) map[string]string {
	s := open(t, liveGhidra(t), path)
	entries := compiledFunctions(t, s)
	slices.SortFunc(entries, func(a, b string) int { return strings.Compare(canon.SHA256([]byte(a)), canon.SHA256([]byte(b))) })
	return decompileAll(t, s, slices.DeleteFunc(entries[:min(len(entries), sampleSize)], func(entry string) bool {
		return ask[result.ProcedureInfo](t, s, ops.ProcedureInfo, ops.FunctionParams{Procedure: entry}).Length > longestSampled
	}))
}

// compiledFunctions leaves out imports, and functions that only jump to another.
func compiledFunctions(t *testing.T, s *session.Session) (entries []string) {
	for _, row := range ask[[]result.ProcedureRow](t, s, ops.ListProcedures, nil) {
		if !row.Procedure.External && !row.Procedure.Thunk {
			entries = append(entries, row.Address)
		}
	}
	return entries
}

// decompileAll leaves out a function that the provider does not have, or cannot decompile in time.
func decompileAll(t *testing.T, s *session.Session, entries []string) map[string]string {
	texts := make([]string, len(entries))
	err := parallel.Calls(t.Context(), len(entries), func(ctx context.Context, i int) error {
		ctx, cancel := context.WithTimeout(ctx, patience)
		defer cancel()
		record, err := s.Execute(ctx, request(ops.ProcedurePseudoCode, ops.PseudoCodeParams{Procedure: entries[i]}))
		switch {
		case err == nil:
			texts[i] = record.Result.Text()
		case ctx.Err() != nil:
			t.Logf("%s took too long", entries[i])
		case !evidence.Repeatable(err):
			return fmt.Errorf("%s: %w", entries[i], err)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	found := map[string]string{}
	for i, text := range texts {
		if text != "" {
			found[entries[i]] = text
		}
	}
	return found
}

func judge(entry, full, brief string) agreement {
	// Ghidra's loader numbers the functions that run before and after main.
	a, b := normalise(numberedFunction.ReplaceAllString(full, "FUN_"+entry)), normalise(brief)
	return agreement{text: slices.Equal(a, b), calls: brief != "" && slices.Equal(calls(a), calls(b))}
}

var (
	numberedFunction = regexp.MustCompile(`\b_(?:PRE)?(?:INIT|FINI)_\d+\b`)
	token            = regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|/\*.*?\*/|\b_?(?:PTR|s|u)_\S*?_[0-9a-f]{8,}\b|\w+|\S`)
	addressName      = regexp.MustCompile(`^_?(?:thunk_)*(?:DAT|PTR|UNK|FUN|Unwind|Catch(?:_All)?|SUB|LAB|s|u|func|[a-z]*Ram)(?:_\S*_|_)?(?:0x)?0*([0-9a-f]{3,})$`)
	numberedName     = regexp.MustCompile(`^(?:[a-z]*[A-Za-z_]Var\d+|local_(?:res)?[0-9a-f_]+|[A-Za-z_]+StackX?Y?_[0-9a-f]+|LAB_\w+|switchD_\w+|(?:code|joined)_r0x\w+)$`)
	callee           = regexp.MustCompile(`^[A-Za-z_@]`)
	notCalled        = regexp.MustCompile(`^(?:if|while|for|switch|return|(?:CONCAT|SUB|[SZ]EXT|S?CARRY|SBORROW)\d+)$`)
)

// normalise splits pseudocode into tokens, without its comments. A name that Ghidra made from an address
// becomes that address, and its variables and labels are numbered in order of appearance.
func normalise(code string) (tokens []string) {
	numbers := map[string]int{}
	for _, word := range token.FindAllString(code, -1) {
		switch {
		case strings.HasPrefix(word, "/*"):
			continue
		case numberedName.MatchString(word):
			if numbers[word] == 0 {
				numbers[word] = len(numbers) + 1
			}
			word = fmt.Sprint("#", numbers[word])
		default:
			word = addressName.ReplaceAllString(word, "@$1")
		}
		tokens = append(tokens, word)
	}
	return tokens
}

// calls returns the set of names that the body calls.
func calls(tokens []string) (names []string) {
	for i := slices.Index(tokens, "{") + 1; i+2 < len(tokens); i++ {
		declaresPointer := tokens[i+2] == "*" && i+3 < len(tokens) && (tokens[i+3] == ")" || strings.HasPrefix(tokens[i+3], "#") && slices.Index(tokens[i:], "[") == 5)
		if tokens[i+1] == "(" && callee.MatchString(tokens[i]) && !notCalled.MatchString(tokens[i]) && !declaresPointer {
			names = append(names, tokens[i])
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}
