package names

import "testing"

func TestFindPrefersAnExactMatch(t *testing.T) {
	items := []string{"Tags", "tags", "ÉTÉ"}
	for name, want := range map[string]int{"tags": 1, "Tags": 0, "TAGS": 0, "été": 2, "tag": -1} {
		if got := Find(items, name, func(s string) string { return s }); got != want {
			t.Errorf("Find(%q) = %d, want %d", name, got, want)
		}
	}
}

func TestHintNamesOnlyWhatIsNear(t *testing.T) {
	tables := []string{"orders", "lineitem", "nation"}
	for name, want := range map[string]string{"ordrs": `; did you mean "orders"?`, "LINE_ITEMS": `; did you mean "lineitem"?`, "zzz": ""} {
		if got := Hint(name, tables); got != want {
			t.Errorf("Hint(%q) = %q, want %q", name, got, want)
		}
	}
}
