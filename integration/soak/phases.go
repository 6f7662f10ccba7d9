package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"sync/atomic"
	"time"

	"github.com/apache/arrow-go/v18/arrow/flight"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// together gives each of some clients its connection and its seed, and ends all at the first error.
func (s *soak) together(ctx context.Context, clients int, work func(context.Context, *client, *rand.Rand) error) error {
	group, ctx := errgroup.WithContext(ctx)
	for i := range clients {
		group.Go(func() error {
			c := &client{address: s.server.address}
			if err := c.connect(); err != nil {
				return err
			}
			defer func() { c.Close() }()
			return work(ctx, c, rand.New(rand.NewPCG(uint64(clients), uint64(i))))
		})
	}
	return group.Wait()
}

// unlessOutOfMemory counts a query that failed alone for want of memory, which
// depends on which others happen to run, and passes on any other error.
func (s *soak) unlessOutOfMemory(err error) error {
	if status.Code(err) != codes.ResourceExhausted {
		return err
	}
	s.outOfMemory.Add(1)
	return nil
}

// rate returns the queries a second at which some clients finish a whole list.
// Counting within a fixed time would favour a crowd, whose slow queries are left over.
func (s *soak) rate(ctx context.Context, clients int, queries []query) (float64, error) {
	var taken atomic.Int64
	start := time.Now()
	err := s.together(ctx, clients, func(ctx context.Context, c *client, _ *rand.Rand) error {
		for next := int(taken.Add(1)); next <= len(queries); next = int(taken.Add(1)) {
			if err := s.unlessOutOfMemory(c.ask(ctx, queries[next-1], nil)); err != nil {
				return err
			}
		}
		return nil
	})
	return float64(len(queries)) / time.Since(start).Seconds(), err
}

func (s *soak) throughput(ctx context.Context, step time.Duration) error {
	random := rand.New(rand.NewPCG(0, 0))
	queries := deck(random)
	rate, err := s.rate(ctx, 4, queries) // warms up, and sizes the list
	for err == nil && float64(len(queries)) < rate*step.Seconds() {
		queries = append(queries, deck(random)...)
	}
	best := 0.0
	for _, clients := range []int{1, 2, 4, 16, crowd} {
		if err == nil {
			rate, err = s.rate(ctx, clients, queries)
			best = max(best, rate)
			fmt.Printf("       %d clients: %.0f queries a second, over %d queries\n", clients, rate, len(queries))
		}
	}
	s.judge(rate >= leastThroughput*best, true, "throughput at %d clients is %.0f%% of the best (target: %.0f%%)", crowd, 100*rate/best, 100*leastThroughput)
	return err
}

// beside calls work while an endless query runs, which it then cancels.
func (s *soak) beside(ctx context.Context, sql string, work func(context.Context, *client, *rand.Rand) error) (freed time.Duration, err error) {
	err = s.together(ctx, 1, func(ctx context.Context, c *client, random *rand.Rand) error {
		before, err := s.server.metrics()
		if err != nil {
			return err
		}
		running, cancel := context.WithCancel(ctx)
		defer cancel()
		if _, err := c.DoGet(running, &flight.Ticket{Ticket: []byte(sql)}); err != nil {
			return err
		}
		if _, started, err := s.server.await(time.Millisecond, func(m map[string]float64) bool { return inProgress(m) == 1 }); !started {
			return errors.Join(fmt.Errorf("it did not start: %s", sql), err)
		}
		if err := work(ctx, c, random); err != nil {
			return err
		}
		start := time.Now()
		cancel()
		const cancelled = `flightd_queries_total{code="Canceled"}`
		_, ended, err := s.server.await(time.Millisecond, func(m map[string]float64) bool { return isQuiet(m) && m[cancelled] == before[cancelled]+1 })
		if freed = time.Since(start); !ended {
			return errors.Join(fmt.Errorf("it was not freed by its cancellation: %s", sql), err)
		}
		return nil
	})
	return freed, err
}

// cachedBytes is more than the footers of this lake take.
const cachedBytes = 4 << 20

func inProgress(m map[string]float64) float64 {
	return m["flightd_queries_running"] + m["flightd_queries_queued"] + m["flightd_queries_paused"]
}

func isQuiet(m map[string]float64) bool {
	return inProgress(m)+m["flightd_spill_used_bytes"] == 0 && m["flightd_memory_used_bytes"] < cachedBytes
}

func (s *soak) lookupsBesideAScan(ctx context.Context, duration time.Duration) error {
	var times []time.Duration
	_, err := s.beside(ctx, endless["scan"], func(ctx context.Context, c *client, random *rand.Rand) error {
		for end := time.Now().Add(duration); len(times) == 0 || time.Now().Before(end); {
			start := time.Now()
			if err := c.ask(ctx, anyLookup(random), nil); err != nil {
				return err
			}
			times = append(times, time.Since(start))
		}
		return nil
	})
	if err != nil {
		return err
	}
	slices.Sort(times)
	median, worst := times[len(times)/2], times[len(times)*99/100]
	s.judge(worst < maxLookup, true, "beside a long scan, %d lookups have a median of %.1f ms and a 99th percentile of %.1f ms (target: %s)",
		len(times), 1000*median.Seconds(), 1000*worst.Seconds(), maxLookup)
	return nil
}

func (s *soak) cancellation(ctx context.Context) error {
	const runsFor = 1500 * time.Millisecond // long enough to fill memory
	for _, name := range slices.Sorted(maps.Keys(endless)) {
		freed, err := s.beside(ctx, endless[name], func(context.Context, *client, *rand.Rand) error { time.Sleep(runsFor); return nil })
		if err != nil {
			return err
		}
		s.judge(freed < maxCancellation, true, "a cancelled %s query is freed in %.0f ms (target: %s)", name, 1000*freed.Seconds(), maxCancellation)
	}
	return nil
}

// The ways of a client with a query.
const (
	reads = iota
	stalls
	hangsUp
	cancels
	vanishes
	ways
)

func (s *soak) unrulyCrowd(ctx context.Context, duration time.Duration) error {
	var counts [ways]atomic.Int64
	end := time.Now().Add(duration)
	err := s.together(ctx, crowd, func(ctx context.Context, c *client, random *rand.Rand) error {
		for queries := []query{}; time.Now().Before(end); queries = queries[1:] {
			if len(queries) == 0 {
				queries = deck(random)
			}
			way := reads
			if random.IntN(8) == 0 {
				way = 1 + random.IntN(ways-1)
			}
			if err := s.unlessOutOfMemory(c.behave(ctx, way, queries[0], random)); err != nil {
				return err
			}
			counts[way].Add(1)
		}
		return nil
	})
	fmt.Printf("       %d clients for %s: %d read, %d stalled, %d hung up, %d cancelled, %d vanished\n", crowd, duration,
		counts[reads].Load(), counts[stalls].Load(), counts[hangsUp].Load(), counts[cancels].Load(), counts[vanishes].Load())
	return err
}

// behave accepts the right answer, or the error that the client brought on itself.
func (c *client) behave(ctx context.Context, way int, q query, random *rand.Rand) error {
	ctx, hangUp := context.WithCancel(ctx)
	defer hangUp()
	if way == stalls || way != reads && random.IntN(2) == 0 {
		q = anyExport(random)
	}
	var refused error
	err := c.ask(ctx, q, func(info *flight.FlightInfo) {
		if way != reads {
			time.Sleep(time.Duration(random.IntN(200)) * time.Millisecond)
		}
		switch way {
		case stalls:
			time.Sleep(time.Duration(random.IntN(3000)) * time.Millisecond)
		case hangsUp:
			hangUp()
		case cancels:
			_, refused = c.CancelFlightInfo(ctx, &flight.CancelFlightInfoRequest{Info: info})
		case vanishes:
			c.vanish()
		}
	})
	if way == vanishes {
		refused = c.connect()
	}
	if code := status.Code(err); code == codes.Canceled && (way == hangsUp || way == cancels) || code == codes.Unavailable && way == vanishes {
		err = nil
	}
	return errors.Join(err, refused)
}

func (s *soak) backToIdle(idle map[string]float64) error {
	// A scrape's own goroutines come and go.
	const spareGoroutines = 4
	now, met, err := s.server.await(100*time.Millisecond, func(m map[string]float64) bool {
		return isQuiet(m) && m["flightd_connections"] == 0 &&
			m["go_goroutines"] <= idle["go_goroutines"]+spareGoroutines && m["process_open_fds"] <= idle["process_open_fds"]
	})
	if err != nil {
		return err
	}
	left, _ := os.ReadDir(s.server.spilling) // it is made by the first spill
	s.judge(met && len(left) == 0, false, "afterwards: %.0f goroutines (idle: %.0f), %.0f open files (idle: %.0f), %d temporary files, %.0f KiB charged",
		now["go_goroutines"], idle["go_goroutines"], now["process_open_fds"], idle["process_open_fds"], len(left), now["flightd_memory_used_bytes"]/1024)
	s.judge(s.outOfMemory.Load() == 0, true, "%d queries ran out of memory", s.outOfMemory.Load())
	internal := now[`flightd_queries_total{code="Internal"}`]
	s.judge(internal == 0, false, "%.0f internal errors, and %.0f MiB spilled", internal, now["flightd_spilled_bytes_total"]/(1<<20))
	peak, err := s.server.peakResidentMiB()
	s.judge(peak < maxResidentMiB, false, "resident memory peaked at %.0f MiB (target: %.0f)", peak, maxResidentMiB)
	return err
}
