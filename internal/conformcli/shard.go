package conformcli

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
)

// shard is the value of --shard: part index, from 1, of count. The zero value is everything.
type shard struct{ index, count int }

func (s *shard) String() string {
	if s.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", s.index, s.count)
}

func (*shard) Type() string { return "I/N" }

func (s *shard) Set(value string) error {
	index, count, _ := strings.Cut(value, "/")
	var indexErr, countErr error
	s.index, indexErr = strconv.Atoi(index)
	s.count, countErr = strconv.Atoi(count)
	if indexErr != nil || countErr != nil || s.index < 1 || s.index > s.count {
		return errors.New("it takes I/N with I from 1 to N, such as 2/3")
	}
	return nil
}
