// Command rea-conform checks that a rea, or a provider behind it, behaves as it should.
package main

import (
	"os"

	"github.com/rea-conform/rea/driver"
)

func main() { os.Exit(driver.Conform()) }
