package ingest

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"flightd/internal/testenv"
)

func kills() int {
	if testenv.Full() {
		return 100
	}
	return 6
}

// killer ends loads at random moments within a time, which it adapts so that
// some kills come before a commit and some after, on a machine of any speed.
type killer struct {
	random        *rand.Rand
	within        time.Duration
	before, after int
}

func newKiller(within time.Duration) *killer {
	return &killer{random: rand.New(rand.NewPCG(9, 9)), within: within}
}

// kill reports whether the process was still running.
func (k *killer) kill(p *process) bool {
	select {
	case <-p.done:
	case <-time.After(time.Duration(k.random.Int64N(int64(k.within)))):
		_ = p.Process.Kill() // it may just have ended
	}
	<-p.done
	return !p.ProcessState.Exited()
}

func (k *killer) note(hasCommitted bool) {
	if hasCommitted {
		k.after, k.within = k.after+1, k.within*85/100
	} else {
		k.before, k.within = k.before+1, k.within*110/100
	}
}

func TestKilledLoadsOfFilesAreWholeOrAbsent(t *testing.T) {
	l := newLake(t)
	const records = 30_000 // more than one chunk
	path := filepath.Join(t.TempDir(), "orders.jsonl")
	check(t, os.WriteFile(path, []byte(strings.Join(orders(0, records), "\n")), 0o600))
	load := func(run int) *process {
		return l.startLoad(path, "--partition-by", "n", "--transform", strings.Replace(unnestItems, "select", fmt.Sprint("select ", run, " as run,"), 1))
	}
	program(t)
	began := time.Now()
	l.finish(load(0))
	killer, loads := newKiller(time.Since(began)*3/2), 1
	for run, killed := 1, 0; killed < kills(); run++ {
		p := load(run)
		if killer.kill(p) {
			killed++
		} else {
			l.finish(p)
		}
		const state = "select count(*), count(*) filter (run = %d) from t"
		got := l.query(fmt.Sprintf(state, run))
		isWhole := got == fmt.Sprint((loads+1)*records*rowsPerOrder, ",", records*rowsPerOrder)
		if killer.note(isWhole); isWhole {
			loads++
		} else if got != fmt.Sprint(loads*records*rowsPerOrder, ",0") || p.succeeded() {
			t.Fatalf("after %d whole loads, load %d (%v) left %s", loads, run, p.ProcessState, got)
		}
	}
	l.expect("select distinct count(*), sum(id * n) from t group by run", fmt.Sprint(records*rowsPerOrder, ",", 6*records*(records-1)/2))
	t.Logf("%d kills; %d loads left nothing, and %d were whole", kills(), killer.before, killer.after)
}

func TestKilledLoadsFromKafkaStoreEachRecordOnce(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 3)
	const step = 50
	end, stored, killer := 0, "", newKiller(100*time.Millisecond)
	for run := range kills() {
		p := l.startLoad(k.address, "--commit-interval", "2ms", "--transform", unnestItems)
		if run%2 == 1 { // half of the kills surely come in the midst of the work
			k.send(0, orders(end, end+step)...)
			end += step
			l.await(p, "its first commit", func() bool { return p.log() != "" })
		}
		killed := make(chan bool)
		go func() { killed <- killer.kill(p) }()
		for isRunning := true; isRunning; end += step {
			k.send(int32(end/step%3), orders(end, end+step)...)
			select {
			case <-p.done:
				isRunning = false
			case <-time.After(5 * time.Millisecond):
			}
		}
		if !<-killed {
			t.Fatalf("the load ended by itself: %s", p.log())
		}
		got := l.query(fmt.Sprintf("select count(*) filter (rows <> %d), count(*) from (select count(*) as rows from t group by id)", rowsPerOrder))
		if !strings.HasPrefix(got, "0,") && got+stored != "" {
			t.Fatalf("of the records, so many are not there whole and once: %q", got)
		}
		if run%2 == 0 {
			killer.note(got != stored)
		}
		stored = got
	}
	l.finish(l.drain(k, "--transform", unnestItems))
	l.expectOrders(end)
	t.Logf("%d kills, %d of them after a commit; %d records", kills(), killer.after+kills()/2, end)
}
