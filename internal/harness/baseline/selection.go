package baseline

import (
	"errors"
	"hash/fnv"
	"regexp"

	"github.com/rea-conform/rea/core/result"
)

// Selection narrows a sweep or a check to some functions. The zero value takes everything.
type Selection struct {
	// Function must match a function's name or its entry address.
	Function *regexp.Regexp
	// Shard and Shards keep part number Shard, from 1, of the work. For one target, that is
	// a part of its functions, and questions about the whole binary belong to the first.
	Shard, Shards int
}

func (s Selection) takes(function result.Row) bool {
	if function == (result.Row{}) {
		return s.Function == nil && s.Shard <= 1
	}
	if s.Function != nil && !s.Function.MatchString(function.Value) && !s.Function.MatchString(function.Address) {
		return false
	}
	// By hash, so that a new function moves no other to another shard.
	hash := fnv.New64a()
	hash.Write([]byte(function.Address))
	if function.Address == "" {
		hash.Write([]byte(function.Value))
	}
	const spread = 0x9e3779b97f4a7c15 // FNV mixes its last bytes poorly
	return s.Shards == 0 || int(hash.Sum64()*spread>>33)%s.Shards == s.Shard-1
}

func (s Selection) among(functions []result.Row) (taken []result.Row) {
	for _, function := range functions {
		if s.takes(function) {
			taken = append(taken, function)
		}
	}
	return taken
}

var errNothingSelected = errors.New("no function matches the filter and the shard")
