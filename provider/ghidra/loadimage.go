package ghidra

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/profile"
	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/target"
)

// loadImage judges the bridge's observations. Only for a raw image is the right layout known without Ghidra.
func loadImage(observations canon.Value, t target.Target, p profile.Profile) (canon.Value, error) {
	image := result.LoadImage{Status: "unsupported", Reason: headerLayoutUnchecked, Limitations: loadImageLimitations}
	if t.Format == target.Raw {
		if err := decodeReply(observations, &image.Observations); err != nil {
			return nil, err
		}
		image.Status, image.Reason, image.Format, image.EntryPoint = "verified", "", t.Format, t.EntryPoint
		image.Checks = checkRawImage(image.Observations, t, p)
		for _, check := range image.Checks {
			if !check.Matched {
				image.Status = "mismatch"
			}
		}
	}
	return canon.MustMarshal(image).With("observations", observations), nil
}

func checkRawImage(seen result.LoadObservations, t target.Target, p profile.Profile) []result.LoadCheck {
	var sources, mappings []string
	for _, file := range seen.SourceFiles {
		sources = append(sources, file.OriginalSHA256)
	}
	for _, m := range seen.Mappings {
		// A processor can add blocks of its own, such as the 6502's stack; they hold nothing from the file.
		if m.FileOffset != nil && m.SHA256 != nil {
			mappings = append(mappings, describeMapping(m.Start, *m.FileOffset, m.Length, *m.SHA256))
		}
	}
	start, seeded := rawStarts(t)[0], "none"
	for _, entry := range seen.EntryPoints {
		if entry == start {
			seeded = entry
		}
	}
	check := func(name, expected, observed string) result.LoadCheck {
		return result.LoadCheck{Name: name, Matched: expected == observed, Expected: expected, Observed: observed}
	}
	checks := []result.LoadCheck{
		check("language_id", p.Parameters.Get("language_id").Text(), seen.LanguageID),
		check("compiler_spec_id", p.Parameters.Get("compiler_spec_id").Text(), seen.CompilerSpecID),
		check("source_sha256", t.SHA256, strings.Join(sources, ", ")),
		check("mapping", describeMapping(t.EntryPoint, 0, t.Size, t.SHA256), strings.Join(mappings, "; ")),
		check("entry_point", start, seeded),
		check("relocations", "0", strconv.Itoa(len(seen.Relocations))),
	}
	return slices.DeleteFunc(checks, func(c result.LoadCheck) bool { return c.Expected == defaultCompiler })
}

func describeMapping(start string, offset, length int64, sha256 string) string {
	return fmt.Sprintf("%d bytes from offset %d at %s, sha256 %s", length, offset, start, sha256)
}
