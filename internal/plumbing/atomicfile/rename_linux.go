package atomicfile

import (
	"errors"

	"golang.org/x/sys/unix"
)

func renameNew(staged, path string) error {
	err := unix.Renameat2(unix.AT_FDCWD, staged, unix.AT_FDCWD, path, unix.RENAME_NOREPLACE)
	if errors.Is(err, unix.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return renameIfAbsent(staged, path)
	}
	return err
}
