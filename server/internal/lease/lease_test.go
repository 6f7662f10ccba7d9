package lease

import (
	"fmt"
	"testing"
	"testing/synctest"
	"time"
)

func has(table *Table[int], key string) bool {
	_, ok := table.Get(key)
	return ok
}

func TestUseRenewsAndIdlenessExpires(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table := NewTable[int](Limits{Idle: time.Hour, Bytes: 1 << 20})
		table.Put("", "used", 1, 0)
		table.Put("", "leaked", 2, 0)
		for range 3 {
			time.Sleep(40 * time.Minute)
			if !has(table, "used") {
				t.Fatal("an entry in use expired")
			}
		}
		if table.Len() != 1 || has(table, "leaked") {
			t.Errorf("%d entries are left, want only the used one", table.Len())
		}
		time.Sleep(2 * time.Hour)
		if table.Len() != 0 || len(table.groups) != 0 || table.bytes != 0 {
			t.Errorf("an idle table holds %d entries, %d groups and %d bytes", table.Len(), len(table.groups), table.bytes)
		}
	})
}

func TestALeakEvictsOnlyItsOwnGroup(t *testing.T) {
	table := NewTable[int](Limits{Idle: time.Hour, Bytes: 1 << 20, PerGroup: 10})
	table.Put("careful", "kept", 0, 0)
	for i := range 50_000 {
		table.Put("leaky", fmt.Sprint(i), i, 0)
	}
	if table.Len() != 11 || !has(table, "kept") || !has(table, "49990") || has(table, "49989") {
		t.Errorf("%d entries are left, want the careful one and the last ten", table.Len())
	}
	table.DropGroup("leaky")
	if table.Len() != 1 {
		t.Errorf("%d entries are left after DropGroup, want 1", table.Len())
	}
}

func TestAFullTableDropsTheLeastRecentlyUsed(t *testing.T) {
	table := NewTable[int](Limits{Idle: time.Hour, Bytes: 25_000})
	table.Put("x", "a", 1, 10_000)
	table.Put("y", "b", 2, 10_000)
	table.Put("x", "a", 3, 10_000)
	table.Put("z", "c", 4, 10_000)
	if value, _ := table.Take("a"); value != 3 || has(table, "a") || has(table, "b") || !has(table, "c") {
		t.Errorf("took %d, and %d entries are left; want 3 and only c", value, table.Len())
	}
}
