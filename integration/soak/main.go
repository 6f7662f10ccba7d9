// Soak holds a flightd process under load, and checks every answer.
//
// It measures throughput at several counts of clients, a lookup's latency
// beside a long scan, and how soon cancellation frees a query. Then 64 clients
// run the same mix while some stall, cancel or vanish, after which the server
// must be back at its idle level and exit clean.
//
//	go run ./integration/soak -flightd ./flightd -duration 20m [-- SERVER FLAGS]
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"time"
)

const (
	crowd       = 64
	memoryLimit = "1GiB"

	maxResidentMiB  = 1.3 * 1024
	leastThroughput = 0.8 // at the crowd, of the best
	maxLookup       = 50 * time.Millisecond
	maxCancellation = 200 * time.Millisecond
)

// soak is one run, and the targets that it has missed so far.
type soak struct {
	program  string
	duration time.Duration
	timings  bool
	only     string

	server      *server
	outOfMemory atomic.Int64
	missed      []error
}

func main() {
	var s soak
	flag.StringVar(&s.program, "flightd", "./flightd", "the `binary` to test")
	flag.DurationVar(&s.duration, "duration", 20*time.Minute, "how long to run; from two minutes on, the crowd alone has all of it")
	flag.BoolVar(&s.timings, "timings", true, "fail if a target of speed is missed, which needs an idle machine")
	flag.StringVar(&s.only, "only", "", "run only these `phases`, of throughput,latency,cancellation,crowd")
	flag.Parse()
	// A signal ends the clients, after which the server and its folder are removed.
	ctx, _ := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGPIPE)
	if err := s.run(ctx, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "soak:", err)
		os.Exit(1)
	}
}

func (s *soak) run(ctx context.Context, serverFlags []string) error {
	folder, err := os.MkdirTemp("", "flightd-soak-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	if err := writeLake(filepath.Join(folder, "lake")); err != nil {
		return err
	}
	if s.server, err = startServer(s.program, folder, serverFlags); err != nil {
		return err
	}
	defer s.server.kill()
	if err := s.phases(ctx); err != nil {
		return fmt.Errorf("%w\nthe end of the server's log:\n%s", err, s.server.logTail())
	}
	return errors.Join(s.missed...)
}

func (s *soak) phases(ctx context.Context) error {
	// A short run fits the measurements within its time.
	step, crowded := min(s.duration/20, 20*time.Second), s.duration
	if s.duration < 2*time.Minute {
		crowded /= 2
	}
	idle, err := s.server.metrics()
	for _, phase := range []struct {
		name string
		run  func() error
	}{
		{"throughput", func() error { return s.throughput(ctx, step) }},
		{"latency", func() error { return s.lookupsBesideAScan(ctx, step) }},
		{"cancellation", func() error { return s.cancellation(ctx) }},
		{"crowd", func() error { return s.unrulyCrowd(ctx, crowded) }},
		{"", func() error { return s.backToIdle(idle) }},
		{"", s.server.terminate},
	} {
		if err == nil && (s.only == "" || strings.Contains(s.only, phase.name)) {
			err = phase.run()
		}
	}
	return err
}

// judge prints a figure with its target. One that depends on timing counts only with -timings.
func (s *soak) judge(met, isTiming bool, format string, args ...any) {
	verdict := "ok    "
	switch {
	case isTiming && !s.timings:
		verdict = "      "
	case !met:
		verdict = "MISSED"
		s.missed = append(s.missed, fmt.Errorf("missed: "+format, args...))
	}
	fmt.Println(verdict, fmt.Sprintf(format, args...))
}
