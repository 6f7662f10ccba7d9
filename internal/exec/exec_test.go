package exec_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/exec"
	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func discard(arrow.RecordBatch) error { return nil }

func TestRowsKeepFileOrderWhenTheFirstMorselIsLast(t *testing.T) {
	table, overtaken := countingTable(900), make(chan struct{})
	table.before = func(morsel int) error {
		switch morsel {
		case 0:
			<-overtaken
		case 8:
			close(overtaken)
		}
		return nil
	}
	expectRows(t, "scan", mustRun(t, way{threads: 3}.options(t), plan.NewRead(table)), table.rows)
}

func TestUnionKeepsTheOrderOfItsBranches(t *testing.T) {
	for _, w := range ways {
		var branches []plan.Relation
		var want []row
		for _, rows := range []int{1, 300, 2, 0, 3, 200, 1} {
			var node plan.Node = series(int64(rows))
			if rows%2 == 0 {
				node = plan.NewRead(countingTable(rows))
			}
			branches, want = append(branches, plan.Relation{Node: node, Columns: node.Outputs()}), append(want, countingTable(rows).rows...)
		}
		expectRows(t, fmt.Sprintf("%+v", w), mustRun(t, w.options(t), plan.UnionAll(branches...).Node), want)
	}
}

func TestLimitTakesItsRowsInOrderAndStopsTheScan(t *testing.T) {
	for _, w := range ways {
		for _, preserveOrder := range []bool{true, false} {
			table, options := countingTable(90_000), w.options(t)
			table.morselRows, options.PreserveOrder = 50, preserveOrder
			inner := &plan.Limit{Input: plan.NewRead(table), Offset: 120, Count: 400}
			rows := mustRun(t, options, &plan.Limit{Input: inner, Offset: 3, Count: 333})
			if preserveOrder {
				expectRows(t, fmt.Sprintf("%+v", w), rows, table.rows[123:456])
			}
			if len(rows) != 333 || table.emitted.Load() > 1000 {
				t.Errorf("%+v: %d rows of %d scanned", w, len(rows), table.emitted.Load())
			}
		}
	}
}

func TestRecordsStaySmall(t *testing.T) {
	data := slices.Repeat([]row{{vector.TextValue(strings.Repeat("x", 10_000))}, {vector.TextValue("y")}}, 2000)
	table, total := tableOf(data, vector.Text), 0
	table.morselRows = len(data) / 2
	check(t, stream(t.Context(), t, ways[0].options(t), plan.NewRead(table), func(record arrow.RecordBatch) error {
		if size := record.Column(0).Data().Buffers()[2].Len(); size > 2<<20 {
			t.Errorf("a record holds %d bytes", size)
		}
		total += int(record.NumRows())
		return nil
	}))
	if total != len(data) {
		t.Errorf("%d rows, want %d", total, len(data))
	}
}

// A bubble of synctest ends only when all its goroutines have, so these tests
// also show that a query leaves none behind.
func TestPausedClientHoldsBoundedMemoryAndNoSlot(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		options, gone := way{threads: 2}.options(t), errors.New("the client is gone")
		resume, result := make(chan struct{}), make(chan error)
		go func() {
			result <- stream(t.Context(), t, options, series(math.MaxInt64), func(arrow.RecordBatch) error {
				<-resume
				return gone
			})
		}()
		synctest.Wait()
		if used := options.Memory.Used(); used > 64<<20 {
			t.Errorf("a paused query holds %d bytes", used)
		}
		other := options
		other.Memory = options.Memory.Pool().NewAccount()
		expectRows(t, "another query", mustRun(t, other, series(3)), countingTable(3).rows)
		close(resume)
		if err := <-result; !errors.Is(err, gone) {
			t.Errorf("error %v, want %v", err, gone)
		}
	})
}

func TestEarlyRowsDoNotWaitForSlowOnes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		table, firstRecord := countingTable(5), make(chan struct{})
		table.before = func(int) error { <-firstRecord; return nil }
		quick, slow := series(1), plan.NewRead(table)
		union := plan.UnionAll(plan.Relation{Node: quick, Columns: quick.Outputs()}, plan.Relation{Node: slow, Columns: slow.Outputs()})
		var sizes []int64
		check(t, stream(t.Context(), t, way{threads: 2}.options(t), union.Node, func(record arrow.RecordBatch) error {
			if sizes = append(sizes, record.NumRows()); len(sizes) == 1 {
				close(firstRecord)
			}
			return nil
		}))
		if !slices.Equal(sizes, []int64{1, 5}) {
			t.Errorf("records of %v rows", sizes)
		}
	})
}

// blockingPlans puts an input below each operator that keeps rows.
func blockingPlans(input func() plan.Node) map[string]plan.Node {
	sortInput, groupInput, shared := input(), input(), input()
	name := &plan.Shared{}
	return map[string]plan.Node{
		"sort":     &plan.Sort{Input: sortInput, Keys: []plan.SortKey{{Expr: sortInput.Outputs()[0]}}},
		"distinct": plan.Distinct(groupInput, groupInput.Outputs()),
		"join":     equiJoin(plan.FullJoin, input(), input()),
		"with": &plan.With{
			Shared: name, Definition: plan.Relation{Node: shared, Columns: shared.Outputs()},
			Body: &plan.Reference{Shared: name, Columns: plan.FreshColumns(shared.Outputs())},
		},
	}
}

func TestFailuresEndTheQueryAloneAndLeaveNothing(t *testing.T) {
	for _, w := range ways {
		for wanted, fail := range map[string]func(context.CancelFunc) error{
			"damaged":              func(context.CancelFunc) error { return fault.Corruptf("damaged") },
			"internal error: oops": func(context.CancelFunc) error { panic("oops") },
			"context canceled":     func(cancel context.CancelFunc) error { cancel(); return nil }, //nolint:unparam // the table sets its type
		} {
			synctest.Test(t, func(t *testing.T) {
				options, table := w.options(t), countingTable(900)
				for name, node := range blockingPlans(func() plan.Node { return plan.NewRead(table) }) {
					ctx, cancel := context.WithCancel(t.Context())
					table.before = func(morsel int) error {
						if morsel == 5 {
							return fail(cancel)
						}
						return nil
					}
					if err := stream(ctx, t, options, node, discard); err == nil || err.Error() != wanted {
						t.Errorf("%s, %+v: error %v, want %s", name, w, err, wanted)
					}
					cancel()
				}
				expectRows(t, "the next query", mustRun(t, options, series(50)), countingTable(50).rows)
			})
		}
	}
}

func TestEveryMemoryLimitGivesTheAnswerOrNamesItself(t *testing.T) {
	answered := 0
	for name, node := range blockingPlans(func() plan.Node { return series(60_000) }) {
		for limit := int64(16 << 10); limit < 16<<20; limit += limit {
			options, rows := way{threads: 2}.options(t), int64(0)
			options.Memory = memory.NewPool(limit).NewAccount()
			err := stream(t.Context(), t, options, node, func(record arrow.RecordBatch) error { rows += record.NumRows(); return nil })
			if err == nil && rows == 60_000 {
				answered++
			} else if fault.KindOf(err) != fault.Exhausted || !strings.Contains(err.Error(), "--memory-limit") {
				t.Errorf("%s in %d bytes: %d rows, error %v", name, limit, rows, err)
			}
		}
	}
	if answered < 8 {
		t.Errorf("only %d runs found their answer", answered)
	}
}

func TestSpillFolderFailuresAreNamed(t *testing.T) {
	for wanted, open := range map[string]func(path string) (*exec.SpillFolder, error){
		"out of spill space": func(path string) (*exec.SpillFolder, error) { return exec.OpenSpillFolder(path, 2000) },
		"cannot spill to": func(path string) (*exec.SpillFolder, error) {
			defer func() { check(t, os.WriteFile(path, nil, 0o600)) }() // a file where the folder should be
			return exec.OpenSpillFolder(path, 0)
		},
	} {
		options := ways[2].options(t)
		var err error
		options.Spill, err = open(filepath.Join(t.TempDir(), "spill"))
		check(t, err)
		for name, node := range blockingPlans(func() plan.Node { return series(1000) }) {
			if _, err := run(t, options, node); fault.KindOf(err) != fault.Exhausted || !strings.Contains(err.Error(), wanted) {
				t.Errorf("%s: error %v, want %s", name, err, wanted)
			}
		}
	}
}

func TestSpillFolderIsCleanedAfterQueriesAndCrashes(t *testing.T) {
	path, options := t.TempDir(), ways[2].options(t)
	for _, name := range []string{"flightd-spill-123", "unrelated"} {
		check(t, os.WriteFile(filepath.Join(path, name), nil, 0o600))
	}
	var err error
	options.Spill, err = exec.OpenSpillFolder(path, 0)
	check(t, err)
	options.Profile = &exec.Profile{}
	for name, node := range blockingPlans(func() plan.Node { return series(1000) }) {
		check(t, stream(t.Context(), t, options, node, discard))
		if options.Profile.Of(node).SpilledBytes == 0 {
			t.Errorf("%s did not spill", name)
		}
	}
	if entries, _ := os.ReadDir(path); len(entries) != 1 || entries[0].Name() != "unrelated" {
		t.Errorf("the folder holds %v", entries)
	}
}

func TestRecursionReadsAFixedInputOnce(t *testing.T) {
	for _, w := range ways {
		var chain []row
		for i := range 30 {
			chain = append(chain, row{integer(i), integer((i + 1) % 30)})
		}
		edges, anchor, name := tableOf(chain, vector.Int64, vector.Int64), series(1), &plan.Shared{}
		step := equiJoin(plan.InnerJoin, plan.NewRead(edges), &plan.Reference{Shared: name, Columns: plan.FreshColumns(anchor.Outputs())})
		node := &plan.Recursive{
			Shared: name, Columns: plan.FreshColumns(anchor.Outputs()), Distinct: true,
			Anchor: plan.Relation{Node: anchor, Columns: anchor.Outputs()}, Step: plan.Relation{Node: step, Columns: step.Outputs()[1:2]},
		}
		expectRows(t, fmt.Sprintf("%+v", w), mustRun(t, w.options(t), node), countingTable(30).rows)
		if opened := edges.opened.Load(); opened != 1 {
			t.Errorf("the edges were scanned %d times", opened)
		}
	}
}

func BenchmarkOneRow(b *testing.B) {
	options := way{threads: 2}.options(b)
	query := queryOf(&plan.Project{Input: plan.OneRow(), Items: []plan.Assignment{plan.Assign("one", plan.Constant(integer(1)))}})
	for b.Loop() {
		check(b, exec.Run(b.Context(), query, options, func(record arrow.RecordBatch) error { record.Release(); return nil }))
	}
}
