package iceberg

import (
	"testing"
	"time"

	"flightd/catalog/internal/table"
	"flightd/internal/vector"
)

// The hashes are those of the specification's appendix B.
func TestBucketHashes(t *testing.T) {
	at := time.Date(2017, 11, 16, 22, 31, 8, 1001, time.UTC)
	for _, c := range []struct {
		value vector.Value
		want  int32
	}{
		{vector.IntValue(vector.Int32, 34), 2017239379},
		{vector.DecimalValue(vector.DecimalOf(4, 2), vector.Int128From(1420)), -500754589},
		{table.Instant(at, vector.Date), -653330422},
		{vector.IntValue(vector.Time, (22*3600+31*60+8)*1e6), -662762989},
		{table.Instant(at, vector.Timestamp), -1207196810},
		{table.Instant(at, vector.TimestampOf(vector.Nano, true)), -1207196810},
		{vector.TextValue("iceberg"), 1210000089},
		{valueOf("f79c3e09-677c-4bbd-a479-3f349cb785e7", vector.UUID), 1488055340},
		{valueOf([]byte{0, 1, 2, 3}, vector.Blob), -188683207},
	} {
		if got := int32(hashOf(c.value)); got != c.want {
			t.Errorf("%v hashes to %d, want %d", c.value, got, c.want)
		}
	}
}
