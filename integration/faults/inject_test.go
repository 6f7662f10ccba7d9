package faults

import (
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"flightd/internal/engine"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/store"
	"flightd/internal/testenv"
)

// injector makes one kind of call fail whenever strikes says so.
type injector struct {
	name    string
	first   int64  // the least N to try
	message string // is in the error that it causes
	arm     func(strikes func() bool) (restore func())
}

var storageFaults = injector{"storage", 1, "injected", func(strikes func() bool) func() {
	return store.Intercept(func(call store.Call) error {
		if strikes() {
			return fault.Errorf(fault.Stale, "injected failure to %s %s", call.Op, call.URI)
		}
		return nil
	})
}}

// With every charge refused, a query would only wait for its turn.
var memoryFaults = injector{"memory", 2, "out of memory", func(strikes func() bool) func() {
	return memory.Intercept(func(int64) bool { return strikes() })
}}

// sweep fails every Nth call, for each N until the job makes fewer calls; large
// N are sampled. Each job has a new engine, and verify sees it once all is well
// again. It returns how many jobs failed.
func (in injector) sweep(t *testing.T, what string, prepare func() engine.Config, job func(*engine.Engine) error, verify func(e *engine.Engine, failed error) string) (failures int) {
	t.Helper()
	// A job runs about exhaustive*(1+ln(calls/exhaustive)) times. At 16, that is
	// 30,000 runs of the corpus's queries, or three minutes of one core.
	exhaustive := int64(4)
	if testenv.Full() {
		exhaustive = 16
	}
	for n := in.first; ; n += 1 + n/exhaustive {
		e := must(engine.Open(t.Context(), prepare()))
		var calls atomic.Int64
		restore := in.arm(func() bool { return calls.Add(1)%n == 0 })
		err := job(e)
		restore()
		if err != nil {
			failures++
		}
		problem := ""
		if err != nil && (fault.KindOf(err) == fault.Internal || !strings.Contains(err.Error(), in.message)) {
			problem = "the error hides its cause: " + err.Error() + "\n" + stackOf(err)
		} else {
			problem = verify(e, err)
		}
		e.Close()
		if load := e.Load(); problem == "" && (load.Running+load.Queued+load.Paused != 0 || load.MemoryUsed != 0 || load.SpillUsed != 0) {
			problem = "it leaks a place, memory or a spill file"
		}
		if problem != "" {
			t.Errorf("%s, with %s failing every %d calls: %.1500s", what, in.name, n, problem)
		}
		if problem != "" || calls.Load() < n {
			return failures
		}
	}
}

// sweepQuery demands the answer that the query gives without faults, and then
// again from the same engine, whose caches must have learned nothing false.
func (in injector) sweepQuery(t *testing.T, config engine.Config, request engine.Request, want answer) (failures int) {
	t.Helper()
	var got answer
	return in.sweep(t, request.SQL, func() engine.Config { return config }, func(e *engine.Engine) (err error) {
		got, err = ask(t.Context(), e, request)
		return err
	}, func(e *engine.Engine, failed error) string {
		if failed == nil && !got.equals(want) {
			return "a wrong answer: " + strings.Join(got, "\n")
		}
		if again, err := ask(t.Context(), e, request); err != nil {
			return "afterwards: " + err.Error()
		} else if !again.equals(want) {
			return "a wrong answer afterwards: " + strings.Join(again, "\n")
		}
		return ""
	})
}

// expectNoLeaks fails a test that leaves a goroutine or an open file.
func expectNoLeaks(t *testing.T) {
	held := func() (goroutines, files int) {
		open, _ := os.ReadDir("/dev/fd") // a system without it has nothing to compare
		return runtime.NumGoroutine(), len(open)
	}
	held() // the first file opens the poller too
	goroutines, files := held()
	t.Cleanup(func() {
		for deadline := time.Now().Add(time.Minute); ; time.Sleep(50 * time.Millisecond) {
			if g, f := held(); g <= goroutines && f <= files {
				return
			} else if time.Now().After(deadline) {
				t.Fatalf("%d goroutines and %d open files are left over", g-goroutines, f-files)
			}
		}
	})
}
