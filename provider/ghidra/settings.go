package ghidra

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rea-conform/rea/core/fault"
)

// The variables that configure the adapter, beside GHIDRA_INSTALL_DIR and JAVA_HOME.
const (
	languageVariable  = "REA_GHIDRA_LANGUAGE_ID"
	compilerVariable  = "REA_GHIDRA_COMPILER_SPEC_ID"
	analyzersVariable = "REA_GHIDRA_DISABLED_ANALYZERS"
	deadlineVariable  = "REA_GHIDRA_STARTUP_TIMEOUT_MS"
	heapVariable      = "GHIDRA_HEADLESS_MAXMEM"
)

type settings struct {
	language, compiler string
	disabledAnalyzers  []string      // sorted
	deadline           time.Duration // for the import and analysis; 0 is none
	heap               string        // as for -Xmx; "" is a share of the machine's memory
}

func readSettings(env environment) (settings, error) {
	s := settings{language: strings.TrimSpace(env(languageVariable)), compiler: strings.TrimSpace(env(compilerVariable))}
	if s.compiler != "" && s.language == "" {
		return s, fault.New(fault.ConfigurationInvalid, "%s is set without %s.", compilerVariable, languageVariable).
			Remedy("Set both, or neither.")
	}
	for name := range strings.SplitSeq(env(analyzersVariable), ",") {
		if name = strings.TrimSpace(name); name != "" {
			s.disabledAnalyzers = append(s.disabledAnalyzers, name)
		}
	}
	slices.Sort(s.disabledAnalyzers)
	s.disabledAnalyzers = slices.Compact(s.disabledAnalyzers)
	if text := env(deadlineVariable); text != "" {
		milliseconds, err := strconv.ParseInt(text, 10, 32)
		if err != nil || milliseconds < 1 {
			return s, badSetting(deadlineVariable, text, "a number of milliseconds from 1 to 2147483647")
		}
		s.deadline = time.Duration(milliseconds) * time.Millisecond
	}
	for _, variable := range []string{heapVariable, "GHIDRA_MAXMEM"} {
		if s.heap = env(variable); s.heap == "" {
			continue
		}
		if valid, _ := regexp.MatchString(`^[1-9][0-9]*[kKmMgGtT]?$`, s.heap); !valid {
			return s, badSetting(variable, s.heap, "a size such as 4G or 800M")
		}
		break
	}
	return s, nil
}

func badSetting(variable, value, wanted string) *fault.Error {
	return fault.New(fault.ConfigurationInvalid, "%s names %q, which is not %s.", variable, value, wanted).
		Remedy("Correct %s, or unset it.", variable)
}
