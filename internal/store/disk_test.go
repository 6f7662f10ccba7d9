package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"flightd/internal/fault"
)

var longAgo = time.Unix(1e9, 0)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func write(t *testing.T, name, contents string) {
	t.Helper()
	check(t, os.MkdirAll(filepath.Dir(name), 0o755))
	check(t, os.WriteFile(name, []byte(contents), 0o600))
}

func read(t *testing.T, object Object) (string, error) {
	data := make([]byte, object.Size)
	err := object.ReadAt(t.Context(), data, 0)
	return string(data), err
}

func TestReplacedFileIsNeverMixed(t *testing.T) {
	changes := map[string]func(name string){
		"overwritten": func(name string) { write(t, name, "new!") },
		"truncated":   func(name string) { check(t, os.Truncate(name, 2)) },
		"removed":     func(name string) { check(t, os.Remove(name)) },
		"renamed over": func(name string) {
			write(t, name+".tmp", "new!")
			check(t, os.Rename(name+".tmp", name))
		},
	}
	for how, change := range changes {
		for _, isOpen := range []bool{false, true} {
			name := filepath.Join(t.TempDir(), "file")
			write(t, name, "old!")
			check(t, os.Chtimes(name, longAgo, longAgo))
			object, err := File(t.Context(), name)
			check(t, err)
			if isOpen {
				_, err = read(t, object)
				check(t, err)
			}
			change(name)
			got, err := read(t, object)
			isStale := fault.KindOf(err) == fault.Stale && strings.Contains(err.Error(), name)
			if !isStale && (err != nil || got != "old!") {
				t.Errorf("%s, open %v: got %q, %v", how, isOpen, got, err)
			}
		}
	}
}

func TestRangeOutsideTheFileIsDamage(t *testing.T) {
	name := filepath.Join(t.TempDir(), "file")
	write(t, name, "1234")
	object, err := File(t.Context(), name)
	check(t, err)
	for _, offset := range []int64{-1, 3, 1 << 62} {
		if err := object.ReadAt(t.Context(), make([]byte, 2), offset); fault.KindOf(err) != fault.Corrupt {
			t.Errorf("offset %d: %v", offset, err)
		}
	}
}

func TestLinksStayInside(t *testing.T) {
	top := t.TempDir()
	lake := filepath.Join(top, "lake")
	write(t, filepath.Join(top, "outside", "secret"), "secret")
	write(t, filepath.Join(lake, "a", "data"), "data")
	for link, target := range map[string]string{
		"relative": "a/data", "absolute": filepath.Join(lake, "a", "data"), "a/loop": "..", "broken": "nothing",
		"out-file": "../outside/secret", "out-folder": filepath.Join(top, "outside"),
	} {
		check(t, os.Symlink(target, filepath.Join(lake, link)))
	}
	check(t, syscall.Mkfifo(filepath.Join(lake, "pipe"), 0o600))
	disk, err := NewDisk(lake)
	check(t, err)
	entries, err := disk.ListTree(t.Context(), "", func(string) bool { return false })
	check(t, err)
	var readable, refused []string
	for _, entry := range entries {
		if entry.Refused != "" {
			refused = append(refused, entry.Path)
		} else if got, err := read(t, entry.Object); err == nil && got == "data" {
			readable = append(readable, entry.Path)
		}
	}
	if !slices.Equal(readable, []string{"a/data", "absolute", "relative"}) ||
		!slices.Equal(refused, []string{"a/loop", "broken", "out-file", "out-folder", "pipe"}) {
		t.Errorf("readable %v, refused %v", readable, refused)
	}
	for _, path := range []string{"out-file", "out-folder/secret", "../outside/secret", "a/../../outside/secret"} {
		if _, err := disk.Fetch(t.Context(), path); fault.KindOf(err) != fault.Denied {
			t.Errorf("%s: %v", path, err)
		}
	}
	if _, err := disk.Fetch(t.Context(), "a/nothing"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file: %v", err)
	}
}

func TestFewFilesStayOpen(t *testing.T) {
	folder := t.TempDir()
	for i := range 3 * maxIdleFiles {
		name := filepath.Join(folder, fmt.Sprint(i))
		write(t, name, "x")
		object, err := File(t.Context(), name)
		check(t, err)
		_, err = read(t, object)
		check(t, err)
	}
	openFiles.mu.Lock()
	defer openFiles.mu.Unlock()
	if len(openFiles.byObject) > maxIdleFiles {
		t.Errorf("%d files are open", len(openFiles.byObject))
	}
}

func TestResolveStaysInAllowedPlaces(t *testing.T) {
	places := NewPlaces(S3Config{Endpoint: "http://127.0.0.1:1", AccessKeyID: "id", SecretAccessKey: "secret"}) // no request is sent
	lake, err := places.Allow("/data/lake")
	check(t, err)
	_, err = places.Allow("s3://bucket/lake/")
	check(t, err)
	for reference, want := range map[string]string{
		"k=a:b/x":                     "/data/lake/t/k=a:b/x",
		"../u/x":                      "/data/lake/u/x",
		"file:/data/lake/u/x":         "/data/lake/u/x",
		"file:///data/lake/t/./x":     "/data/lake/t/x",
		"s3a://bucket/lake/x":         "s3://bucket/lake/x",
		"../../x":                     "",
		"/data/lake2/x":               "",
		"file:///data/lake/../x":      "",
		"file://host/data/lake/x":     "",
		"s3://bucket/lake/../x":       "",
		"s3://bucket/lake2/x":         "",
		"s3://other/lake/x":           "",
		"s3://data/lake/x":            "",
		"/bucket/lake/x":              "",
		"https://example.invalid/t/x": "",
	} {
		at, err := places.Resolve(lake.Join("t"), reference)
		if (err != nil) != (want == "") || err == nil && at.String() != want {
			t.Errorf("%s: got %v, %v; want %q", reference, at.Path, err, want)
		}
	}
}
