// Command rea answers questions about a binary, as a CLI and as an MCP server.
package main

import (
	"os"

	"github.com/rea-conform/rea/driver"
)

func main() { os.Exit(driver.Rea()) }
