package target

import "errors"

// IsTruncated reports whether Open failed on a file that starts as a binary does, but is cut short.
func IsTruncated(err error) bool { return errors.Is(err, errTruncated) }
