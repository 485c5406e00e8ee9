package fault

import (
	"errors"
	"io/fs"
	"os"
	"syscall"

	"github.com/rea-conform/rea/internal/plumbing/userfile"
)

// File explains why a file could not be used. The action is a phrase such as "read the snapshot".
func File(action, path string, err error) *Error {
	var known *Error
	var pathErr *fs.PathError
	var linkErr *os.LinkError
	switch {
	case errors.As(err, &known):
		return known
	case errors.As(err, &pathErr): // it may name a staging file, which the user never chose
		err = pathErr.Err
	case errors.As(err, &linkErr):
		err = linkErr.Err
	}
	code, remedy := ExecutionFailure, "Check the path and the file system, then try again."
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, syscall.ENOTDIR):
		code, remedy = InvalidRequest, "Check the path, and that its folder exists."
	case errors.Is(err, fs.ErrExist):
		code, remedy = InvalidRequest, "Choose another path, or ask to overwrite the file."
	case errors.Is(err, userfile.ErrNotRegular):
		code, remedy = InvalidRequest, "Give the path of a regular file."
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.EROFS):
		code, remedy = AccessDenied, "Change the permissions, or choose another path."
	case errors.Is(err, userfile.ErrTooLarge):
		code, remedy = ResourceConstraint, "Use a smaller file."
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		code, remedy = ResourceConstraint, "Free some disk space, or choose another path."
	}
	return New(code, "Cannot %s %s: %w.", action, path, err).Remedy("%s", remedy)
}
