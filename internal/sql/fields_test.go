package sql_test

import (
	"testing"

	"flightd/internal/fault"
	"flightd/internal/sql"
	"flightd/internal/vector"
)

const someFields = `id BIGINT, "order" STRUCT("a ""b" DECIMAL(9,2), t TIMESTAMP WITH TIME ZONE)[], m MAP(VARCHAR, "NULL"[])`

func TestFieldsReadAsTheyPrint(t *testing.T) {
	fields, err := sql.ParseFields(someFields + ",\n")
	if got := sql.FormatFields(fields, ", "); err != nil || got != someFields {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{"", "id", "id NOPE", "a INT, A INT", "a INT)), CAST(1 AS STRUCT(b INT", "a INT)) FROM (SELECT (1"} {
		if _, err := sql.ParseFields(text); fault.KindOf(err) != fault.Invalid {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParseFields(f *testing.F) {
	f.Add(someFields)
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := sql.ParseFields(text)
		if err != nil {
			return
		}
		again, err := sql.ParseFields(sql.FormatFields(fields, ","))
		if err != nil || !vector.StructOf(again...).Equal(vector.StructOf(fields...)) {
			t.Errorf("%s does not read back: %v", sql.FormatFields(fields, ","), err)
		}
	})
}
