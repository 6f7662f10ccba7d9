package catalog

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/store"
)

// A change leads from the ids that a table has before it to those that it has after. Nil is no table.
var changes = map[string]struct {
	before, after []int64
	apply         func(*site) error
}{
	"create":  {nil, span(0, 4), func(s *site) error { return s.write(byKind, span(0, 4)) }},
	"append":  {span(0, 10), span(0, 14), func(s *site) error { return s.write(byKind, span(10, 4)) }},
	"replace": {span(0, 10), span(10, 4), func(s *site) error { return s.write(WriteOptions{IfExists: Replace}, span(10, 4)) }},
	"drop":    {span(0, 10), nil, func(s *site) error { return s.Drop(s.t.Context(), events) }},
	"compact": {span(0, 10), span(0, 10), func(s *site) error {
		_, err := s.Compact(s.t.Context(), events, CompactOptions{})
		return err
	}},
}

// failFrom makes the nth call to a store fail, and if isFatal every later one too, as when a process dies.
func failFrom(n int64, isFatal bool, work func() error) (wasReached bool, _ error) {
	var calls atomic.Int64
	defer store.Intercept(func(call store.Call) error {
		if number := calls.Add(1); number == n || isFatal && number > n {
			return fault.Errorf(fault.Exhausted, "%s of %s: %w", call.Op, call.URI, syscall.ENOSPC)
		}
		return nil
	})()
	err := work()
	return calls.Load() >= n, err
}

// tenRows has the ids 0 to 9 after its second commit. The eleventh has a checkpoint.
func tenRows(t *testing.T, commits int) *site {
	s, rows := newSite(t), make([][]int64, commits)
	rows[0], rows[1] = span(0, 6), span(6, 4)
	for i, ids := range rows {
		check(t, s.write(byKind, ids, Progress{App: "test", From: int64(i - 1), To: int64(i)}))
	}
	return s
}

func TestAFailureAtAnyStorageCallLosesNothing(t *testing.T) {
	template := tenRows(t, 10)
	for name, change := range changes {
		for _, isFatal := range []bool{false, true} {
			for n, wasReached := int64(1), true; wasReached; n++ {
				s := newSite(t)
				if change.before != nil {
					check(t, os.CopyFS(s.root, os.DirFS(template.root)))
				}
				var err error
				wasReached, err = failFrom(n, isFatal, func() error { return change.apply(s) })
				if problem := s.another().recoverFrom(err, change.before, change.after, change.apply); problem != nil {
					t.Fatalf("%s with call %d failing (fatal: %t) gave %v, and then %v", name, n, isFatal, err, problem)
				}
				if s.writes.Used() != 0 {
					t.Fatalf("%s with call %d failing left %d bytes charged", name, n, s.writes.Used())
				}
			}
		}
	}
}

// recoverFrom checks that a change has happened if it said so, and not at all
// if it said otherwise, and that it then works a second time.
func (s *site) recoverFrom(outcome error, before, after []int64, apply func(*site) error) error {
	holds := func(want []int64) bool {
		if want == nil {
			tables, err := s.Tables(s.t.Context())
			return err == nil && len(tables) == 0
		}
		ids, err := s.read()
		return err == nil && slices.Equal(slices.Sorted(slices.Values(ids)), want)
	}
	switch {
	case outcome != nil && fault.KindOf(outcome) != fault.Exhausted:
		return errors.New("its cause was lost")
	case outcome == nil || errors.Is(outcome, store.ErrUnconfirmed) && after != nil:
	case after != nil && !holds(before): // a drop may stop half way
		return errors.New("the table had changed")
	default:
		if err := apply(s); err != nil {
			return fmt.Errorf("a second try gave %w", err)
		}
	}
	if !holds(after) {
		ids, err := s.read()
		return errors.Join(fmt.Errorf("the table held %v", ids), err)
	}
	return nil
}

func TestAHalfDroppedTableIsWholeOrSaysSo(t *testing.T) {
	template, refusals := tenRows(t, 12), 0
	for n, wasReached := int64(1), true; wasReached; n++ {
		s := newSite(t)
		check(t, os.CopyFS(s.root, os.DirFS(template.root)))
		warm := s.another()
		warm.expect(span(0, 10))
		wasReached, _ = failFrom(n, true, func() error { return s.Drop(t.Context(), events) })
		for _, reader := range []*site{warm, s.another()} {
			ids, err := reader.read()
			if err == nil && len(ids) == 10 || len(s.files("")) == 0 {
				continue
			}
			_, earlier := reader.Snapshot(t.Context(), events, plan.TimeTravel{Version: new(int64(1))}, "")
			for _, err := range []error{err, earlier, reader.write(byKind, span(10, 1))} {
				if refusals++; err == nil || !strings.Contains(err.Error(), "drop it again") {
					t.Fatalf("after a failure from call %d on, it has the ids %v, and gives %v", n, ids, err)
				}
			}
		}
	}
	if refusals == 0 {
		t.Error("no drop stopped half way")
	}
}

// during runs something else just before the first call of a kind.
func during(op store.Op, other func()) (restore func()) {
	var isDone atomic.Bool
	return store.Intercept(func(call store.Call) error {
		if call.Op == op && !isDone.Swap(true) {
			other()
		}
		return nil
	})
}

func TestALakeOpensWhileItsFirstWriteMakesTheFolder(t *testing.T) {
	s := newSite(t)
	defer during(store.OpStat, func() { check(t, s.write(WriteOptions{}, span(0, 10))) })()
	s.another().expect(span(0, 10))
}

func TestACommitIntoATableJustDroppedIsTakenBack(t *testing.T) {
	s := newSite(t)
	check(t, s.write(WriteOptions{}, span(0, 10)))
	defer during(store.OpPut, func() { check(t, s.another().Drop(t.Context(), events)) })()
	if err := s.write(WriteOptions{}, span(10, 10)); fault.KindOf(err) != fault.Stale || len(s.files("")) != 0 {
		t.Errorf("got %v, and the files %v", err, s.files(""))
	}
}

func TestACompactionGivesWayToAReplacement(t *testing.T) {
	s := newSite(t)
	check(t, errors.Join(s.write(WriteOptions{}, span(0, 10)), s.write(WriteOptions{}, span(10, 10))))
	defer during(store.OpPut, func() { check(t, s.another().write(WriteOptions{IfExists: Replace}, span(20, 10))) })()
	if done := s.compact(time.Hour); done.Merged != 0 || len(s.files(".parquet")) != 3 {
		t.Errorf("got %+v, and the files %v", done, s.files(".parquet"))
	}
	s.expect(span(20, 10))
}

func TestAWriteThatOutlastsTheRetentionFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite(t)
		check(t, s.write(WriteOptions{}, span(0, 10)))
		slow := s.another().pending(WriteOptions{FileBytes: 1}, span(10, 10))
		s.age(0)
		time.Sleep(3 * time.Hour)
		if done := s.compact(2 * time.Hour); done.Removed.Files != 1 {
			t.Errorf("got %+v", done)
		}
		if err := commitError(slow); fault.KindOf(err) != fault.Stale {
			t.Errorf("got %v", err)
		}
		if description, err := s.Describe(t.Context(), events); err != nil || len(s.files(".json")) != 2 {
			t.Errorf("got %+v, %v", description, err)
		}
	})
}
