package pipeline_test

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"flightd/internal/exec/pipeline"
	"flightd/internal/memory"
)

// These tests run on synctest's clock, on which a sleep stands for computing.

func start(ctx context.Context, s *pipeline.Scheduler) *pipeline.Query {
	return s.Start(ctx, pipeline.Settings{Memory: memory.NewPool(1 << 30).NewAccount()})
}

func compute(lane *pipeline.Lane, batches int, busy *atomic.Int32, check func(busy int32)) error {
	for range batches {
		check(busy.Add(1))
		time.Sleep(time.Millisecond)
		busy.Add(-1)
		if err := lane.Yield(); err != nil {
			return err
		}
	}
	return nil
}

func TestQueriesShareTheSlotsEvenly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const threads, queries, morsels, batches = 4, 3, 60, 10
		s, began := pipeline.NewScheduler(threads), time.Now()
		var busy atomic.Int32
		var all sync.WaitGroup
		for range queries {
			all.Go(func() {
				q := start(t.Context(), s)
				defer q.Close()
				err := q.Each(morsels, func(lane *pipeline.Lane, _ int) error {
					return compute(lane, batches, &busy, func(busy int32) {
						if busy > threads {
							t.Errorf("%d lanes compute at once", busy)
						}
					})
				})
				ideal := queries * morsels * batches * time.Millisecond / threads
				if took := time.Since(began); err != nil || took < ideal*8/10 || took > ideal*12/10 {
					t.Errorf("a query took %v, want about %v; error %v", took, ideal, err)
				}
			})
		}
		all.Wait()
	})
}

func TestAQueryPastItsBudgetGetsEveryOtherTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const queries, batches = 8, 300
		s, pool, began := pipeline.NewScheduler(1), memory.NewPool(1<<30), time.Now()
		var took [queries]time.Duration
		var all sync.WaitGroup
		for i := range queries {
			account := pool.NewAccount()
			if i == 0 && account.Reserve(pool.Limit()/4) != nil {
				t.Fatal("no memory")
			}
			all.Go(func() {
				q := s.Start(t.Context(), pipeline.Settings{Memory: account})
				defer q.Close()
				if err := compute(q.Main(), batches, &atomic.Int32{}, func(int32) {}); err != nil {
					t.Error(err)
				}
				took[i] = time.Since(began)
			})
		}
		all.Wait()
		if alone := batches * time.Millisecond; took[0] < alone*3/2 || took[0] > alone*5/2 {
			t.Errorf("the large query took %v, want about twice %v", took[0], alone)
		}
	})
}

func TestShortQueryOvertakesALongOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, result := pipeline.NewScheduler(2), make(chan error)
		ctx, cancel := context.WithCancel(t.Context())
		go func() {
			q := start(ctx, s)
			defer q.Close()
			result <- q.Each(2, func(lane *pipeline.Lane, _ int) error { return compute(lane, 1e6, &atomic.Int32{}, func(int32) {}) })
		}()
		time.Sleep(time.Second)
		arrived := time.Now()
		start(t.Context(), s).Close()
		if waited := time.Since(arrived); waited > time.Millisecond {
			t.Errorf("the short query waited %v, more than a batch", waited)
		}
		cancel()
		if err := <-result; !errors.Is(err, context.Canceled) {
			t.Errorf("error %v, want cancellation", err)
		}
	})
}

func TestCancelledQueryStopsWaitingForASlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := pipeline.NewScheduler(1)
		holder := start(t.Context(), s)
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		waiter := start(ctx, s)
		if !errors.Is(waiter.Err(), context.DeadlineExceeded) {
			t.Errorf("error %v, want the deadline", waiter.Err())
		}
		waiter.Close()
		holder.Close()
		start(t.Context(), s).Close() // would never return if the slot were lost
	})
}
