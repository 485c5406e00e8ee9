package replay

import (
	"errors"
	"os"

	"github.com/rea-conform/rea/core/fault"
)

// callLog is the path of a file of events, or empty for none.
type callLog string

// add appends in one write, so that processes can share a log.
func (l callLog) add(event string) error {
	if l == "" {
		return nil
	}
	file, err := os.OpenFile(string(l), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(event + "\n")
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fault.File("write the call log", string(l), err)
	}
	return nil
}
