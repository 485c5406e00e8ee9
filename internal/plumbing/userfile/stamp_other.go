//go:build !linux && !darwin

package userfile

import "io/fs"

func changeTime(fs.FileInfo) int64 { return 0 }
