package userfile

import (
	"fmt"
	"io/fs"
)

// Stamp returns text that changes when a file does. Reproducible archives give every release's files one
// modification time, so it adds the time of the last change, which no program can set, where the system has one.
func Stamp(info fs.FileInfo) string {
	return fmt.Sprint(info.Size(), uint32(info.Mode()), info.ModTime().UnixNano(), changeTime(info))
}
