package shred

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"flightd/internal/vector"
	"flightd/internal/writer"
)

func TestAPartitionValueDoesNotBecomeNull(t *testing.T) {
	const marker = "__HIVE_DEFAULT_PARTITION__"
	const schema = `{"type":"struct","fields":[{"name":"k","type":"string","nullable":true},` +
		`{"name":"m","type":{"type":"map","keyType":"string","valueType":"string","valueContainsNull":true},"nullable":true}]}`
	l := newLake(t)
	l.write("source/0.parquet", 0, writer.Options{}, mapOf("a", "b"))
	log := fmt.Appendf(nil, `{"protocol":{"minReaderVersion":1,"minWriterVersion":2}}
{"metaData":{"format":{"provider":"parquet"},"schemaString":%q,"partitionColumns":["k"]}}
{"add":{"path":"0.parquet","size":%d,"partitionValues":{"k":%q}}}
`, schema, must(os.Stat(filepath.Join(l.root, "source/0.parquet"))).Size(), marker)
	l.check(os.Mkdir(filepath.Join(l.root, "source/_delta_log"), 0o777))
	l.check(os.WriteFile(filepath.Join(l.root, "source/_delta_log/00000000000000000000.json"), log, 0o666))

	if _, err := l.shred(Request{}); err == nil || !strings.Contains(err.Error(), "means NULL; use --format paimon") {
		t.Fatalf("into a folder: %v", err)
	}
	must(l.shred(Request{Choices: Choices{Format: Paimon}}))
	l.assertSame("in Paimon", l.query("select k from target")[0], []vector.Value{vector.TextValue(marker)})
}
