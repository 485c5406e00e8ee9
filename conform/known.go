package conform

import (
	"cmp"
	"fmt"
	"path"
	"strings"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// markKnown applies a list of known failures. Each line is a pattern for SCRIPT
// or PROVIDER/SCRIPT, perhaps followed by "#" and a reason.
func markKnown(cases []scriptCase, file string) error {
	text, err := userfile.ReadText(file)
	if err != nil {
		return fault.File("read the known failures", file, err)
	}
	for number, line := range strings.Split(string(text), "\n") {
		pattern, reason, _ := strings.Cut(line, "#")
		if pattern = strings.TrimSpace(pattern); pattern == "" {
			continue
		}
		place, matched := fmt.Sprintf("%s:%d", file, number+1), false
		for i, c := range cases {
			name := c.name()
			if !strings.Contains(pattern, "/") {
				name = c.scriptName()
			}
			match, err := path.Match(pattern, name)
			if err != nil {
				return fmt.Errorf("%s: %q: %w", place, pattern, err)
			}
			if match {
				matched, cases[i].known = true, place+": "+cmp.Or(strings.TrimSpace(reason), pattern)
			}
		}
		if !matched {
			return fmt.Errorf("%s: %q matches no case; remove the line or correct it", place, pattern)
		}
	}
	return nil
}
