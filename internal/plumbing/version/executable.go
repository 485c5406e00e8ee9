package version

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
)

// executable tells the running program from every other: by the hash that the Go linker put near its start, or
// else by its place, size and time. Hashing it here would cost more than most answers.
func executable() string {
	path, _ := os.Executable()
	running := path
	if runtime.GOOS == "linux" {
		running = "/proc/self/exe" // right even after an upgrade has replaced the file
	}
	if file, err := os.Open(running); err == nil {
		defer file.Close()
		start := make([]byte, 32<<10) // as far as `go tool buildid` looks
		size, _ := io.ReadFull(file, start)
		if id := findBuildID(start[:size]); id != "" {
			return id
		}
	}
	info, err := os.Stat(running)
	if err != nil {
		return rand.Text()
	}
	host, _ := os.Hostname()
	return fmt.Sprintf("%q %q %d %d", host, path, info.Size(), info.ModTime().UnixNano())
}

// findBuildID reads an ELF note or the marker of the other formats. A packager may have put a fixed word in either.
func findBuildID(start []byte) string {
	for _, marker := range []string{"Go\x00\x00", "\xff Go build ID: \""} {
		_, rest, _ := bytes.Cut(start, []byte(marker))
		const parts, digits = 4, 20
		id := string(rest[:min(len(rest), parts*(digits+1)-1)])
		if hashes := strings.Split(id, "/"); len(hashes) == parts && !slices.ContainsFunc(hashes, func(hash string) bool { return len(hash) != digits }) {
			return id
		}
	}
	return ""
}
