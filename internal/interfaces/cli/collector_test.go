package cli

import (
	"runtime"
	"runtime/metrics"
	"testing"
	"time"
)

func TestOnlyTheFirstCollectionIsDelayed(t *testing.T) {
	t.Setenv("GOGC", "")
	percent := func() uint64 {
		sample := []metrics.Sample{{Name: "/gc/gogc:percent"}}
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	usual := percent()
	runtime.GC() // so that none is due
	if delayFirstCollection(); percent() != 400 {
		t.Errorf("before a collection, GOGC is %d", percent())
	}
	runtime.GC()
	for deadline := time.Now().Add(time.Minute); percent() != usual; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("after a collection, GOGC is %d, want %d", percent(), usual)
		}
	}
}
