package iceberg

import (
	"testing"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
)

const sampleMetadata = `{"format-version":3,"current-snapshot-id":1,"snapshots":[{"snapshot-id":1,"schema-id":0}],
"snapshot-log":[{"snapshot-id":1,"timestamp-ms":5}],
"properties":{"schema.name-mapping.default":"[{\"field-id\":1,\"names\":[\"a\"],\"fields\":[]}]"},
"schemas":[{"fields":[{"id":1,"name":"a","type":"decimal(9,2)","initial-default":"1.50"},{"id":2,"name":"b","type":"timestamp_ns"},
{"id":3,"name":"c","type":{"type":"struct","fields":[{"id":4,"name":"d","type":"fixed[2]","initial-default":"00ff"},
{"id":5,"name":"e","type":{"type":"map","key-id":6,"key":"uuid","value-id":7,"value":{"type":"list","element-id":8,"element":"long"}}}]}}]}],
"partition-specs":[{"fields":[{"source-id":1,"transform":"truncate[10]"},{"source-id":1,"transform":"bucket[4]"},
{"source-id":2,"transform":"month"},{"source-id":4,"transform":"identity"}]}]}`

// FuzzMetadata reads any metadata file, and any manifest's values and bounds in its terms.
func FuzzMetadata(f *testing.F) {
	f.Add([]byte(sampleMetadata), int64(3), []byte{1, 2})
	f.Add([]byte(`{"format-version":1,"schema":{"fields":[{"id":1,"name":"a","type":"date"}]},"partition-spec":[{"source-id":1,"transform":"year"}]}`), int64(-1), []byte("abcd"))
	f.Fuzz(func(t *testing.T, text []byte, number int64, data []byte) {
		m, err := parseMetadata(text)
		if err != nil {
			return
		}
		_, source, err := m.choose(table.Want{})
		if err != nil {
			t.Fatalf("the current snapshot is not found: %v", err)
		}
		s, err := newSchema(source, m)
		if err != nil {
			if fault.KindOf(err) == fault.Internal {
				t.Fatal(err)
			}
			return
		}
		for _, each := range m.Specs {
			for _, value := range []any{nil, number, int32(number), float32(number), data, string(data)} {
				usePartition(s, &each, value, data)
			}
		}
	})
}

func usePartition(s *schema, of *spec, value any, bound []byte) {
	tuple := make([]any, len(of.Fields))
	for i := range tuple {
		tuple[i] = value
	}
	partition, err := s.partitionOf(of, tuple)
	if err != nil {
		return
	}
	for _, each := range s.leaves {
		x := boundOf(bound, each.slot.Type)
		for _, bucket := range partition.Buckets {
			if bucket.Leaf == each.Leaf && x.Type != nil {
				bucket.Holds(x)
			}
		}
	}
}
