package seal

import (
	"bytes"
	"testing"
)

func TestOnlyTheSameKeyAndPurposeOpenUnchangedBytes(t *testing.T) {
	sealer := func(secret, purpose string) *Sealer[string] {
		s, err := New[string]([]byte(secret), purpose)
		if err != nil {
			t.Fatal(err)
		}
		return s
	}
	ours := sealer("key", "ticket")
	sealed, id, err := ours.Seal(new("payroll"))
	if err != nil || bytes.Contains(sealed, []byte("payroll")) {
		t.Fatalf("Seal = %q, %v", sealed, err)
	}
	if value, sameID, ok := sealer("key", "ticket").Open(sealed); !ok || *value != "payroll" || sameID != id {
		t.Errorf("a replica could not open it")
	}
	if _, otherID, _ := ours.Seal(new("payroll")); otherID == id {
		t.Error("two seals have one id")
	}
	for name, other := range map[string]*Sealer[string]{"key": sealer("other", "ticket"), "purpose": sealer("key", "login")} {
		if _, _, ok := other.Open(sealed); ok {
			t.Errorf("it opened with another %s", name)
		}
	}
	for i := range sealed {
		changed := bytes.Clone(sealed)
		changed[i] ^= 1
		_, _, openedChanged := ours.Open(changed)
		if _, _, openedCut := ours.Open(sealed[:i]); openedChanged || openedCut {
			t.Fatalf("it opened when changed or cut at byte %d", i)
		}
	}
}
