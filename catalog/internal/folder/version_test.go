package folder

import (
	"fmt"
	"slices"
	"testing"

	"flightd/internal/fault"
	"flightd/internal/store"
)

func listed(name string, modified int64) *file {
	return &file{Entry: store.Entry{Object: store.Object{Path: name, Size: 10, Version: "1"}, Modified: modified}}
}

// eachSecond lists a file for each time from 1.
func eachSecond(count int) (files []*file) {
	for i := range count {
		files = append(files, listed(fmt.Sprintf("%03d", i), int64(i+1)))
	}
	return files
}

func TestAVersionIsFoundAmongLaterFiles(t *testing.T) {
	for _, count := range []int{0, 1, youngFiles, youngFiles + 1, 100} {
		files, newest := eachSecond(count), int64(count)
		// One is younger, one came in the same second, and one was long on its way.
		later := append(slices.Clone(files), listed("a", newest+1), listed("b", newest), listed("c", newest-youngFiles+1))
		if found, err := filesAt(versionOf(files), later); err != nil || !slices.Equal(found, files) {
			t.Errorf("of %d files it found %d: %v", count, len(found), err)
		}
	}
}

func TestAVersionIsNeverTakenForOtherFiles(t *testing.T) {
	files := eachSecond(100)
	rewritten := func(i int) []*file {
		changed, again := slices.Clone(files), *files[i]
		again.Version, changed[i] = "2", &again
		return changed
	}
	for name, later := range map[string][]*file{
		"an old file is gone":       slices.Clone(files[1:]),
		"a young file is gone":      slices.Clone(files[:99]),
		"an old file has changed":   rewritten(0),
		"a young file has changed":  rewritten(99),
		"an old file was copied in": append(slices.Clone(files), listed("x", 1)),
	} {
		if _, err := filesAt(versionOf(files), later); fault.KindOf(err) != fault.Stale {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzVersion(f *testing.F) {
	files := eachSecond(40)
	f.Add(versionOf(files))
	f.Add("7 00 AAA")
	f.Fuzz(func(t *testing.T, version string) {
		if found, err := filesAt(version, slices.Clone(files)); err == nil && versionOf(found) != version {
			t.Errorf("%q was taken for %q", versionOf(found), version)
		}
	})
}
