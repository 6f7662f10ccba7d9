package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// server is the process under test.
type server struct {
	process       *exec.Cmd
	address, web  string
	log, spilling string
}

func startServer(program, folder string, flags []string) (*server, error) {
	s := &server{log: filepath.Join(folder, "log"), spilling: filepath.Join(folder, "spill")}
	log, err := os.Create(s.log)
	if err != nil {
		return nil, err
	}
	defer log.Close()
	s.process = exec.Command(program, append([]string{
		"serve", filepath.Join(folder, "lake"), "--listen=127.0.0.1:0", "--http=127.0.0.1:0",
		"--memory-limit=" + memoryLimit, "--spill-folder=" + s.spilling,
	}, flags...)...)
	s.process.Stderr, s.process.SysProcAttr = log, endsWithUs
	out, err := s.process.StdoutPipe()
	if err == nil {
		err = s.process.Start()
	}
	if err != nil {
		return nil, err
	}
	for lines := bufio.NewScanner(out); lines.Scan(); {
		if _, address, ok := strings.Cut(lines.Text(), "http://"); ok {
			s.web = address
		} else if _, s.address, ok = strings.Cut(lines.Text(), "grpc://"); ok {
			return s, nil
		}
	}
	return nil, fmt.Errorf("the server did not start: %w: %s", s.process.Wait(), s.logTail())
}

func (s *server) terminate() error {
	if err := errors.Join(s.process.Process.Signal(syscall.SIGTERM), s.process.Wait()); err != nil {
		return fmt.Errorf("the server did not exit clean: %w", err)
	}
	return nil
}

func (s *server) kill() {
	if s.process.Process.Kill() == nil {
		_ = s.process.Wait() // says only that it was killed
	}
}

func (s *server) logTail() string {
	text, _ := os.ReadFile(s.log) // what cannot be read is not shown
	return string(text[max(0, len(text)-3000):])
}

// metrics returns the samples of /metrics, by name and labels.
func (s *server) metrics() (map[string]float64, error) {
	reply, err := http.Get("http://" + s.web + "/metrics")
	if err != nil {
		return nil, err
	}
	defer reply.Body.Close()
	text, err := io.ReadAll(reply.Body)
	samples := map[string]float64{}
	for line := range strings.Lines(string(text)) {
		if cut := strings.LastIndexByte(line, ' '); line[0] != '#' && cut > 0 && err == nil {
			samples[line[:cut]], err = strconv.ParseFloat(strings.TrimSpace(line[cut:]), 64)
		}
	}
	return samples, err
}

// patience is how long even a very busy machine may take to settle.
const patience = time.Minute

// await returns the first metrics that satisfy ready, or the last that it saw.
func (s *server) await(every time.Duration, ready func(map[string]float64) bool) (_ map[string]float64, met bool, _ error) {
	for deadline := time.Now().Add(patience); ; time.Sleep(every) {
		samples, err := s.metrics()
		if met = err == nil && ready(samples); met || err != nil || time.Now().After(deadline) {
			return samples, met, err
		}
	}
}

var highWaterMark = regexp.MustCompile(`VmHWM:\s*(\d+) kB`)

func (s *server) peakResidentMiB() (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", s.process.Process.Pid))
	match := highWaterMark.FindSubmatch(status)
	if match == nil {
		return 0, errors.Join(errors.New("the peak of resident memory is known only on Linux"), err)
	}
	kib, err := strconv.ParseFloat(string(match[1]), 64)
	return kib / 1024, err
}
