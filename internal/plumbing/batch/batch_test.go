package batch

import (
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// rewritten runs a session in which a save takes as long as its file is, and returns how many items were written in all.
func rewritten(t *testing.T, items int) (written int) {
	synctest.Test(t, func(t *testing.T) {
		var held int
		s := Saver[int]{Save: func(batch []int) error {
			held += len(batch)
			written += held
			time.Sleep(time.Duration(held) * 100 * time.Microsecond)
			return nil
		}}
		for i := range items {
			s.Add(i)
			time.Sleep(10 * time.Millisecond)
		}
		time.Sleep(time.Hour) // the bubble's clock stops while Close waits for a lock
		if err := s.Close(); err != nil || held != items {
			t.Fatalf("saved %d of %d: %v", held, items, err)
		}
	})
	return written
}

func TestTenTimesTheItemsCostAboutTenTimesAsMuch(t *testing.T) {
	if small, large := rewritten(t, 2_000), rewritten(t, 20_000); large > 13*small {
		t.Errorf("wrote %d items for a small session, and %d for a large one", small, large)
	}
}

func TestFailedBatchIsOfferedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var saved []int
		failure := errors.New("the disk is full")
		s := Saver[int]{Save: func(batch []int) (err error) {
			if err, failure = failure, nil; err == nil {
				saved = append(saved, batch...)
			}
			return err
		}}
		s.Add(1)
		time.Sleep(time.Second)
		s.Add(2)
		if err := s.Close(); err != nil || !slices.Equal(saved, []int{1, 2}) {
			t.Errorf("saved %v: %v", saved, err)
		}
	})
}
