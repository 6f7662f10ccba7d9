package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
)

const (
	// Go's soft limit leaves room for what no account counts: plans, stacks and
	// gRPC's buffers.
	headroomShare, headroomBytes = 8, 64 << 20
	// Queries reuse pooled buffers, so the live heap is small and has few
	// pointers. Go's default would collect it many times in one short query.
	gcPercent = 200
	heapFloor = 16 << 20
)

// ballast counts toward the collector's goal and, never touched, takes no memory.
var ballast []byte //nolint:unused // it only has to stay alive

// tuneRuntime fits Go's collector to the memory limit, unless the environment does.
func tuneRuntime(memoryLimit int64) {
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(memoryLimit + memoryLimit/headroomShare + headroomBytes)
	}
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(gcPercent)
		ballast = make([]byte, min(heapFloor, memoryLimit/headroomShare))
	}
}

// spareProcessor gives Go one processor more than the threads of queries, unless
// the environment decides, and returns those threads. With all of its processors
// busy Go polls the network only every 10 ms, at each step of a short query.
func spareProcessor(configured int) (threads int) {
	threads = cmp.Or(configured, runtime.GOMAXPROCS(0))
	if os.Getenv("GOMAXPROCS") == "" && threads >= runtime.GOMAXPROCS(0) {
		runtime.GOMAXPROCS(threads + 1)
	}
	return threads
}

// profiled runs work, and writes its CPU profile if there is a path for one.
func profiled(path string, work func() error) error {
	if path == "" {
		return work()
	}
	file, err := os.Create(path)
	if err != nil {
		return fmt.Errorf("--cpu-profile: %w", err)
	}
	if err = pprof.StartCPUProfile(file); err == nil {
		err = work()
		pprof.StopCPUProfile()
	}
	return errors.Join(err, file.Close())
}
