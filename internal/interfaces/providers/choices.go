// Package providers reports on the providers of a session: their names, their health and what they serve.
package providers

import (
	"strings"

	"github.com/rea-conform/rea/core/session"
)

// Choices words what may be asked for, as in "auto, ghidra or builtin".
func Choices(ids []string) string {
	all := append([]string{session.Auto}, ids...)
	if len(ids) == 0 {
		return all[0]
	}
	return strings.Join(all[:len(ids)], ", ") + " or " + all[len(ids)]
}

// IDs returns the id of each provider of a session.
func IDs(config session.Config) (ids []string) {
	for _, registration := range config.Providers {
		ids = append(ids, registration.ID)
	}
	return ids
}
