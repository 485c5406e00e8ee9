package workflow

import (
	"context"
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/canon"
	"github.com/rea-conform/rea/core/evidence"
	"github.com/rea-conform/rea/core/fault"
	"github.com/rea-conform/rea/core/lookup"
	"github.com/rea-conform/rea/core/ops"
	"github.com/rea-conform/rea/core/result"
)

// image is loaded at 0x100000 and has main at 0x101000. It echoes what it does not know.
var image = Upstream{
	Traits: ops.Traits{Operations: map[string]ops.Capability{ops.FindUses: {}}},
	Call: func(_ context.Context, operation string, parameters canon.Value) (evidence.Answer, error) {
		var value any = parameters
		switch address := parameters.Get("address").Text(); operation {
		case ops.ListSegments:
			value = []result.Segment{{Start: "0x100000", End: "0x105000", ImageBase: "0x100000"}}
		case ops.FindUses:
			if value = (result.Uses{Address: "0x101000"}); address != "main" {
				return evidence.Answer{}, lookup.NotFound(operation, "symbol", address, nil)
			}
		case ops.Xrefs:
			if value = []string{}; address == "0x40013804" { // a device's register
				value = []string{"0x101004"}
			}
		case ops.SetAddressesNames:
			named := map[string]bool{}
			for key := range parameters.Get("names").Members() {
				named[key] = result.IsExplicitAddress(key)
			}
			value = named
		}
		return evidence.Answer{Result: canon.MustMarshal(value)}, nil
	},
}

func TestAddressesAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct{ operation, parameters, want string }{
		{ops.ProcedureInfo, `{"procedure":"app+0x1170"}`, `{"procedure":"0x101170"}`},
		{ops.ProcedureInfo, `{"procedure":"./bin/app(+0x1170)"}`, `{"procedure":"0x101170"}`},
		{ops.ProcedureInfo, `{"procedure":"./app(main+0x1c)"}`, `{"procedure":"0x10101c"}`},
		{ops.ProcedureInfo, `{"procedure":"operator+(int)"}`, `{"procedure":"operator+(int)"}`},
		{ops.ProcedureInfo, `{"procedure":"other+0x1170"}`, `No symbol matches "other"`},
		{ops.ProcedureInfo, `{"procedure":"main+0xffffffffffffffff"}`, `past the last address`},
		{ops.InspectInstruction, `{"address":"main+0x4"}`, `{"address":"0x101004"}`},
		{ops.SetAddressName, `{"address":"_DAT_00104010","name":"x"}`, `{"address":"0x104010","name":"x"}`},
		{ops.SetAddressName, `{"address":"main","name":"x"}`, `{"address":"0x101000","name":"x"}`},
		{ops.SetAddressesNames, `{"names":{"DAT_00104010":"a","main":"b","nothing":"c"}}`, `{"DAT_00104010":true,"main":true,"nothing":false}`},
		{ops.SetAddressesNames, `{"names":{"0x101000":"a","main":"b"}}`, `{"0x101000":true,"main":false}`},
		{ops.Xrefs, `{"address":"0x1170"}`, `image base is 0x100000, so 0x1170 from nm, objdump or a backtrace is probably 0x101170`},
		{ops.Xrefs, `{"address":"0x900000"}`, `in no segment. The image base is 0x100000.`},
		{ops.Xrefs, `{"address":"0x104fff"}`, `[]`},
		{ops.Xrefs, `{"address":"0x40013804"}`, `["0x101004"]`},
	} {
		op, _ := ops.Find(c.operation)
		parameters, err := op.Normalize(canon.Value(c.parameters))
		if err != nil {
			t.Fatal(err)
		}
		answer, err := image.Ask(t.Context(), op, op.WithoutFile(parameters, "app"))
		if got := string(answer.Result); err == nil && got != c.want || err != nil && (!fault.Is(err, fault.InvalidRequest) || !strings.Contains(err.Error(), c.want)) {
			t.Errorf("%s %s gave %s, %v; want %s", c.operation, c.parameters, got, err, c.want)
		}
	}
}
