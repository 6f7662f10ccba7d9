// Package testenv finds what tests need from outside the repository. A test
// that lacks something is left out by name, and fails in CI.
package testenv

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

// Full reports whether slow suites run in their long form.
func Full() bool { return os.Getenv("FLIGHTD_TEST_FULL") != "" }

// Root returns the repository's folder.
func Root(t testing.TB) string {
	t.Helper()
	folder, err := os.Getwd()
	for ; err == nil && folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		if _, err := os.Stat(filepath.Join(folder, "go.mod")); err == nil {
			return folder
		}
	}
	t.Fatalf("no go.mod above the working folder: %v", err)
	return ""
}

// Shared returns a path within the folder of other projects' test data:
// $FLIGHTD_SHARED, or shared beside the repository.
func Shared(t testing.TB, path string) string {
	t.Helper()
	folder := os.Getenv("FLIGHTD_SHARED")
	if folder == "" {
		folder = filepath.Join(Root(t), "..", "shared")
	}
	return need(t, filepath.Join(folder, path), "../shared/"+path)
}

// Python returns the interpreter that `make tools` sets up, with DuckDB and pyarrow.
func Python(t testing.TB) string {
	t.Helper()
	return need(t, filepath.Join(Root(t), ".tools", "venv", "bin", "python"), "Python (make tools)")
}

func need(t testing.TB, path, what string) string {
	t.Helper()
	if _, err := os.Stat(path); err != nil {
		LeaveOut(t, what)
	}
	return path
}

// LeaveOut ends a test for want of something, and adds a line to the file
// $FLIGHTD_LEFT_OUT, which `make test` prints.
func LeaveOut(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("CI needs %s", what)
	}
	if list, err := os.OpenFile(os.Getenv("FLIGHTD_LEFT_OUT"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600); err == nil {
		defer list.Close()
		fmt.Fprintf(list, "%s needs %s\n", t.Name(), what)
	}
	t.Skipf("left out: needs %s", what)
}
