package names

import "testing"

func TestTablesAreFoundAsPeopleTypeThem(t *testing.T) {
	tables := Tables{[]Table{{"main", "Logs"}, {"main", "v1.2"}, {"Sales", "a.b"}, {"Sales", `q"`}}, "main"}
	for text, want := range map[string]Table{
		"logs": {"main", "Logs"}, `"LOGS"`: {"main", "Logs"}, "main.logs": {"main", "Logs"}, "v1.2": {"main", "v1.2"},
		"sales.a.b": {"Sales", "a.b"}, `"sales"."q"""`: {"Sales", `q"`},
	} {
		if got, exists := tables.Find(text); got != want || !exists {
			t.Errorf("%s: got %v, %t", text, got, exists)
		}
	}
	for text, want := range map[string]Table{"new": {"main", "new"}, "SALES.new": {"Sales", "new"}, `"a.b"`: {"main", "a.b"}, "a.b": {"a", "b"}} {
		if got, exists := tables.Find(text); got != want || exists {
			t.Errorf("%s: got %v, %t", text, got, exists)
		}
	}
}
