package catalog

import (
	"os"
	"path/filepath"
	"testing"

	"flightd/catalog/internal/table"
	"flightd/internal/memory"
)

func TestATableOfTwoFormatsIsReadByItsOwn(t *testing.T) {
	const delta, hudi, iceberg, paimon = "_delta_log/0.json", ".hoodie/x", "metadata/v1.metadata.json", "schema/schema-0"
	for _, c := range []struct {
		want  string
		files []string
	}{
		{"Iceberg", []string{iceberg}},
		{"Delta", []string{delta, iceberg}},
		{"Paimon", []string{paimon, iceberg}},
		{"Delta", []string{delta, hudi}},
	} {
		lake, root := openEvents(t, 0, 0, memory.NewPool(1<<26))
		for _, file := range c.files {
			path := filepath.Join(root, file)
			check(t, os.MkdirAll(filepath.Dir(path), 0o755))
			check(t, os.WriteFile(path, nil, 0o644))
		}
		entries, err := lake.root.List(t.Context())
		check(t, err)
		if got, err := table.Detect(t.Context(), entries); err != nil || got.Name != c.want {
			t.Errorf("%v: got %v, %v; want %s", c.files, got, err, c.want)
		}
	}
}
