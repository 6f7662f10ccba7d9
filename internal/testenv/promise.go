package testenv

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// KeepsPromise compares what flightd offers with the list of that name in
// integration/promised. Nothing listed may vanish, and whatever is new must be
// listed: FLIGHTD_PROMISE=1 adds it.
func KeepsPromise(t testing.TB, name string, offered []string) {
	t.Helper()
	path := filepath.Join(Root(t), "integration", "promised", name+".txt")
	text, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		t.Fatal(err)
	}
	promised := strings.FieldsFunc(string(text), func(r rune) bool { return r == '\n' || r == '\r' })
	if gone := without(promised, offered); len(gone) > 0 {
		t.Errorf("programs rely on these, and they are gone:\n%s", strings.Join(gone, "\n"))
	}
	switch added := without(offered, promised); {
	case len(added) == 0:
	case os.Getenv("FLIGHTD_PROMISE") == "":
		t.Errorf("these are new; hide them, or run `make promise` to keep them for good:\n%s", strings.Join(added, "\n"))
	default:
		all := slices.Compact(slices.Sorted(slices.Values(append(promised, added...))))
		if err := os.WriteFile(path, []byte(strings.Join(all, "\n")+"\n"), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}

func without(lines, unwanted []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(unwanted, line) })
}
