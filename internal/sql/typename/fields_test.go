package typename_test

import (
	"testing"

	"flightd/internal/fault"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

const someFields = `id BIGINT, "order" STRUCT("a ""b" DECIMAL(9,2), t TIMESTAMP WITH TIME ZONE)[], m MAP(VARCHAR, "NULL"[])`

func TestFieldsReadAsTheyPrint(t *testing.T) {
	fields, err := typename.ParseFields(someFields + ",\n")
	if got := typename.FormatFields(fields, ", "); err != nil || got != someFields {
		t.Errorf("got %s, %v", got, err)
	}
	for _, text := range []string{"", "id", "id NOPE", "a INT, A INT", "a INT)), CAST(1 AS STRUCT(b INT", "a INT)) FROM (SELECT (1"} {
		if _, err := typename.ParseFields(text); fault.KindOf(err) != fault.Invalid {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func FuzzParseFields(f *testing.F) {
	f.Add(someFields)
	f.Fuzz(func(t *testing.T, text string) {
		fields, err := typename.ParseFields(text)
		if err != nil {
			return
		}
		again, err := typename.ParseFields(typename.FormatFields(fields, ","))
		if err != nil || !vector.StructOf(again...).Equal(vector.StructOf(fields...)) {
			t.Errorf("%s does not read back: %v", typename.FormatFields(fields, ","), err)
		}
	})
}
