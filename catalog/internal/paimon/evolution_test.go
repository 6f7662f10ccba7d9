package paimon

import (
	"fmt"
	"testing"

	"flightd/internal/vector"
)

// The answers are those of Java Paimon 2.0.0, on tables whose column was altered so.
func TestRetypedValuesAreJavas(t *testing.T) {
	for _, c := range []struct{ from, to, stored, want string }{
		{"STRING", "INT", "1.9", "1"},
		{"STRING", "INT", "-2.5", "-2"},
		{"STRING", "INT", ".5", "0"},
		{"STRING", "TIME(3)", "10:11:12.123556", "10:11:12.124"},
		{"STRING", "TIMESTAMP(3)", "2024-02-03 10:11:12.123956", "2024-02-03 10:11:12.123"},
		{"STRING", "TIMESTAMP(0)", "2024-02-03 10:11:12.9", "2024-02-03 10:11:12"},
		{"STRING", "VARCHAR(2)", "éèa", "éè"},
		{"VARCHAR(3)", "VARCHAR(5)", "a", "a"},
		{"VARCHAR(5)", "CHAR(5)", "é", "é    "},
		{"CHAR(3)", "CHAR(5)", "abc", "abc  "},
		{"CHAR(3)", "CHAR(3)", "a", "a"},
		{"BINARY(2)", "BINARY(4)", "ab", `ab\x00\x00`},
		{"BYTES", "VARBINARY(1)", "ab", "a"},
		{"DOUBLE", "DECIMAL(10, 2)", "1.005", "1.01"},
		{"FLOAT", "DECIMAL(20, 10)", "0.1", "0.1000000015"},
		{"DECIMAL(2, 2)", "STRING", "-0.5", "-0.50"},
		{"TIMESTAMP(6)", "BIGINT", "1969-12-31 23:59:58.5", "-1"},
		{"TIMESTAMP(6)", "BIGINT", "1969-12-31 23:59:58.0005", "-2"},
	} {
		fields := fieldsOf(t, fmt.Appendf(nil, `[{"type": %q}, {"type": %q}]`, c.from, c.to))
		text := vector.New(vector.Text, 0)
		text.AppendValue(vector.TextValue(c.stored))
		text.AppendValue(vector.NullValue(vector.Text))
		got, err := cast(text, fields[0].Type)
		if convert := mappingOf(fields[1], fields[0]).Convert; err == nil && convert != nil {
			got, err = convert(got)
		}
		if err != nil {
			t.Errorf("%+v: %v", c, err)
		} else if got.Value(0).String() != c.want || !got.Value(1).Null {
			t.Errorf("%+v: got %q and %s", c, got.Value(0), got.Value(1))
		}
	}
}
