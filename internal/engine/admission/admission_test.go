package admission

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

func TestAQueryWaitsForMemory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		pool := memory.NewPool(64 << 20)
		queue, hog := NewQueue(pool, 2), pool.NewAccount()
		if err := hog.Reserve(40 << 20); err != nil {
			t.Fatal(err)
		}
		if _, err := queue.Enter(t.Context(), "", Limits{}); fault.KindOf(err) != fault.Exhausted {
			t.Fatalf("while memory stayed taken: %v", err)
		}
		enter := func() *Place {
			place, err := queue.Enter(t.Context(), "", Limits{})
			if err != nil {
				t.Fatal(err)
			}
			return place
		}
		time.AfterFunc(time.Second, hog.Close)
		enter()
		place := enter()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := queue.Enter(ctx, "", Limits{}); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("with every share taken: %v", err)
		}
		place.Leave()
		enter()
	})
}
