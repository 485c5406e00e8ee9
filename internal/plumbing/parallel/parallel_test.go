package parallel

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
)

func TestEachGivesTheErrorOfTheLowestIndex(t *testing.T) {
	err := Each(1000, func(_ *struct{}, i int) error {
		if i%300 == 299 {
			return fmt.Errorf("step %d", i)
		}
		return nil
	})
	if fmt.Sprint(err) != "step 299" {
		t.Errorf("got %v", err)
	}
}

func TestEachRaisesAPanicInTheCaller(t *testing.T) {
	defer func() {
		if cause := fmt.Sprint(recover()); !strings.HasPrefix(cause, "broken") {
			t.Errorf("recovered %s", cause)
		}
	}()
	_ = Each(10, func(*struct{}, int) error { panic("broken") })
}

func TestCallsStartsNoMoreAfterAnError(t *testing.T) {
	const n = 1_000_000
	broken := errors.New("broken")
	var started atomic.Int64
	err := Calls(t.Context(), n, func(context.Context, int) error {
		started.Add(1)
		return broken
	})
	if !errors.Is(err, broken) || started.Load() == n {
		t.Errorf("got %v after %d steps", err, started.Load())
	}
}
