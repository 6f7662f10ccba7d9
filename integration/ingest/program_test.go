// Package ingest tests flightd ingest as a process: against Kafka, and under kills.
//
// The broker is kfake, unless $FLIGHTD_KAFKA_JARS names the folder of an Apache
// Kafka broker's jars, as `make test-kafka` does.
package ingest

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"flightd/internal/testenv"
)

// patience is far more than any step needs on a loaded machine.
const patience = 3 * time.Minute

func check(t testing.TB, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

var build sync.Once

// program returns the flightd binary, built from this checkout unless $FLIGHTD_BINARY names one.
func program(t testing.TB) string {
	if given := os.Getenv("FLIGHTD_BINARY"); given != "" {
		return given
	}
	build.Do(func() {
		command := exec.Command("go", "build", "-o", "flightd", "./cmd/flightd")
		command.Dir = testenv.Root(t)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	})
	return filepath.Join(testenv.Root(t), "flightd")
}

// lake is a folder that belongs to one test.
type lake struct {
	*testing.T
	folder string
	env    []string
}

func newLake(t *testing.T) *lake {
	t.Parallel()
	return &lake{T: t, folder: t.TempDir()}
}

// process is a running flightd, which ends with the test.
type process struct {
	*exec.Cmd
	stdout bytes.Buffer
	stderr *os.File
	done   chan struct{}
}

func (l *lake) start(command string, args ...string) *process {
	l.Helper()
	binary := program(l)
	ctx, cancel := context.WithTimeout(l.Context(), patience)
	p := &process{Cmd: exec.CommandContext(ctx, binary, append([]string{command, "--lake", l.folder}, args...)...), done: make(chan struct{})}
	var err error
	p.stderr, err = os.CreateTemp(l.folder, ".stderr")
	check(l, err)
	p.Stdout, p.Stderr, p.Env = &p.stdout, p.stderr, append(os.Environ(), l.env...)
	check(l, p.Start())
	go func() {
		defer close(p.done)
		defer cancel()
		defer p.stderr.Close()
		_ = p.Wait() // ProcessState tells
	}()
	l.Cleanup(func() { <-p.done })
	return p
}

func (p *process) log() string {
	text, _ := os.ReadFile(p.stderr.Name())
	return string(text)
}

func (p *process) succeeded() bool {
	<-p.done
	return p.ProcessState.Success()
}

// counts are what a load prints.
type counts struct {
	Read     int `json:"records_read"`
	Written  int `json:"rows_written"`
	Barren   int `json:"records_without_rows"`
	Rejected int `json:"records_rejected"`
}

func (l *lake) startLoad(args ...string) *process {
	return l.start("ingest", append([]string{"t", "--json"}, args...)...)
}

// finish waits for a load that must succeed.
func (l *lake) finish(p *process) (c counts) {
	l.Helper()
	if !p.succeeded() {
		l.Fatalf("the load failed: %s", p.log())
	}
	check(l, json.Unmarshal(p.stdout.Bytes(), &c))
	return c
}

// interrupt ends a load as Ctrl-C does.
func (l *lake) interrupt(p *process) counts {
	l.Helper()
	check(l, p.Process.Signal(os.Interrupt))
	return l.finish(p)
}

func (l *lake) expectFailure(p *process, words ...string) {
	l.Helper()
	failed := !p.succeeded()
	for _, word := range words {
		if !failed || !strings.Contains(p.log(), word) {
			l.Fatalf("the load did not fail with %q: %s", word, p.log())
		}
	}
}

// query returns the rows as CSV with spaces between them, or "" if there is no table yet.
func (l *lake) query(sql string) string {
	l.Helper()
	p := l.start("query", "--format", "csv", sql)
	if !p.succeeded() && !strings.Contains(p.log(), "unknown table") {
		l.Fatalf("%s: %s", sql, p.log())
	}
	_, rows, _ := strings.Cut(p.stdout.String(), "\n")
	return strings.Join(strings.Fields(rows), " ")
}

func (l *lake) expect(sql, want string) {
	l.Helper()
	if got := l.query(sql); got != want {
		l.Fatalf("%s\n got %s\nwant %s", sql, got, want)
	}
}

// await waits for a condition, which a running load is to bring about.
func (l *lake) await(p *process, what string, holds func() bool) {
	l.Helper()
	for !holds() {
		select {
		case <-p.done:
			l.Fatalf("the load ended before %s: %s", what, p.log())
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (l *lake) awaitRows(p *process, want string) {
	l.Helper()
	seen, got := "", ""
	l.await(p, "the table had "+want+" rows", func() bool {
		if log := p.log(); log != seen { // each commit adds a line
			seen, got = log, l.query("select count(*) from t")
		}
		return got == want
	})
}
