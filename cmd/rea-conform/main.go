// Command rea-conform checks that a rea, or a provider behind it, behaves as it should.
package main

import (
	"os"

	"github.com/rea-conform/rea/internal/interfaces/conformcli"
)

func main() { os.Exit(conformcli.Main()) }
