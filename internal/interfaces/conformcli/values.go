package conformcli

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

// outputFormat is the value of --format, which every command takes.
type outputFormat string

const (
	textFormat outputFormat = "text"
	jsonFormat outputFormat = "json"
)

func formatOf(cmd *cobra.Command) outputFormat {
	return outputFormat(cmd.Flag("format").Value.String())
}

func (f *outputFormat) String() string { return string(*f) }

func (*outputFormat) Type() string { return "FORMAT" }

func (f *outputFormat) Set(value string) error {
	if *f = outputFormat(value); *f != textFormat && *f != jsonFormat {
		return errors.New("it takes text or json")
	}
	return nil
}

const maxShards = 10_000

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
	} else if s.count > maxShards {
		return fmt.Errorf("it takes at most %d shards", maxShards)
	}
	return nil
}

// pattern is the value of a flag that takes a regular expression.
type pattern struct{ *regexp.Regexp }

func (p *pattern) String() string {
	if p.Regexp == nil {
		return ""
	}
	return p.Regexp.String()
}

func (*pattern) Type() string { return "REGEXP" }

func (p *pattern) Set(value string) (err error) {
	p.Regexp, err = regexp.Compile(value)
	return err
}

// jobCount is the value of --jobs.
type jobCount int

func (j *jobCount) String() string { return strconv.Itoa(int(*j)) }

func (*jobCount) Type() string { return "N" }

func (j *jobCount) Set(value string) error {
	n, err := strconv.Atoi(value)
	*j = jobCount(n)
	if err != nil || n < 1 {
		return errors.New("it takes a whole number from 1")
	}
	return nil
}
