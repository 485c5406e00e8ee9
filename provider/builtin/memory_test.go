package builtin

import (
	"testing"

	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

func TestReadBytes(t *testing.T) {
	s := fixture(t, "quirks-x86_64")
	for address, want := range map[string]string{addressOfName(s, "magic"): "deadbeef", addressOfName(s, "counters"): "", "0x1": "", "EXTERNAL:0x1": ""} {
		if got := ask[result.Bytes](s, ops.ReadBytes, args{"address": address, "length": 4}); got.BytesHex != want || got.Complete != (want != "") {
			t.Errorf("%s: %+v", address, got)
		}
	}
	s.refusal(ops.AddressToFileOffset, args{"address": addressOfName(s, "counters")}, fault.InvalidRequest)
}
