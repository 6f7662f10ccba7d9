package turn

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

func TestPartsStartInOrderHoweverTheyArrive(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lines Lines
		turns, started := map[int]*Turn{}, make(chan int, 5)
		for _, part := range []int{4, 3, 2, 1, 0} {
			joined := lines.Join("result", 1, part)
			turns[part] = joined
			go func() {
				if joined.Wait(t.Context()) == nil {
					started <- part
				}
			}()
			synctest.Wait()
		}
		// The first to arrive cannot know of the others, and is overtaken.
		for part, want := range [][]int{{4, 0}, {1}, {2}, {3}, nil} {
			time.Sleep(time.Hour)
			var got []int
			for len(started) > 0 {
				got = append(got, <-started)
			}
			if !slices.Equal(got, want) {
				t.Errorf("before part %d ended, %v started, want %v", part, got, want)
			}
			turns[part].Leave()
		}
		if len(lines.byName) > 0 {
			t.Errorf("left behind: %v", lines.byName)
		}
	})
}

func TestAPartWaitsOnlyInItsOwnLineAndUntilCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var lines Lines
		ctx, cancel := context.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		lines.Join("result", 1, 0)
		if err := lines.Join("other", 1, 1).Wait(ctx); err != nil {
			t.Errorf("another result's part: %v", err)
		}
		if err := lines.Join("result", 1, 1).Wait(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("the second part: %v", err)
		}
	})
}
