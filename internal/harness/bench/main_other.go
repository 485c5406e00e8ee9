//go:build !unix

package main

import "log"

func main() { log.Fatal("bench runs on Linux and macOS") }
