package main

import (
	"os"

	"github.com/rea-conform/rea/driver"

	"example.com/outside/relay"
)

func main() { os.Exit(driver.Conform(relay.Factory)) }
