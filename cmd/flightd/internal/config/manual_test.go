package config

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"flightd/internal/testenv"
)

func TestTheManualsExamplesLoad(t *testing.T) {
	pages, _ := filepath.Glob(filepath.Join(testenv.Root(t), "docs", "*.md"))
	path, loaded := filepath.Join(t.TempDir(), "flightd.toml"), 0
	for _, page := range pages {
		text, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		for _, block := range regexp.MustCompile("(?s)```toml\n(.*?)```").FindAllSubmatch(text, -1) {
			if err := os.WriteFile(path, block[1], 0o600); err != nil {
				t.Fatal(err)
			}
			if err := new(Config).readFile(path); err != nil {
				t.Errorf("%s: %v\n%s", filepath.Base(page), err, block[1])
			}
			loaded++
		}
	}
	if loaded == 0 {
		t.Error("the manual has no example")
	}
}
