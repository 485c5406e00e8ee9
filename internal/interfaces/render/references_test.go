package render

import (
	"strings"
	"testing"

	"github.com/rea-conform/rea/core/result"
	"github.com/rea-conform/rea/core/workflow"
)

func TestTraceSaysWhenOnlyTheEndOfAStringIsUsed(t *testing.T) {
	var out strings.Builder
	answer{Page: NewPage(&out, false)}.trace(workflow.Trace{
		Matches:    []workflow.TraceMatch{{Type: "string", Row: result.Row{Address: "0x10", Value: "invalid width"}}},
		References: []workflow.TraceReference{{Target: "0x10", Source: "0x20"}, {Target: "0x10", Source: "0x30", Text: "width"}},
	})
	if strings.Count(out.String(), `only its end, "width"`) != 1 {
		t.Error(out.String())
	}
}
