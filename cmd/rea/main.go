// Command rea answers questions about a binary, as a CLI and as an MCP server.
package main

import (
	"os"

	"github.com/rea-conform/rea/internal/interfaces/cli"
	"github.com/rea-conform/rea/internal/registry"
)

// This is driver.Rea with no extra provider. That package also holds rea-conform, whose start-up every question would pay for.
func main() { os.Exit(cli.Main(registry.Registry{})) }
