package main

import (
	"fmt"
	"math/rand/v2"
	"sync"
)

// query is SQL whose columns are all BIGINT, with the digest of its right answer.
type query struct {
	sql  string
	want digest
}

// digest stands for a set of rows, in any order.
type digest struct{ rows, sum uint64 }

func (d *digest) add(row ...int64) {
	hash := uint64(1)
	for _, value := range row {
		hash = (hash ^ uint64(value)) * 0xD6E8FEB86659FD93
		hash ^= hash >> 32
	}
	d.rows, d.sum = d.rows+1, d.sum+hash
}

func lookup(id int64) query {
	q := query{sql: fmt.Sprintf("select customer, amount, cast(substr(tags['host'], 6) as bigint) from events where id = %d", id)}
	q.want.add(customerOf(id), amountOf(id), hostOf(id))
	return q
}

func scan(host int64) query {
	var count, sum int64
	for id := range int64(events) {
		if hostOf(id) == host {
			count, sum = count+1, sum+amountOf(id)
		}
	}
	q := query{sql: fmt.Sprintf("select count(*), sum(amount) from events where tags['host'] = '%s'", hostName(host))}
	q.want.add(count, sum)
	return q
}

// export has a result of 12 MB, more than the network holds for a client that stalls.
func export(part int64) query {
	const rows = events / 4
	q := query{sql: fmt.Sprintf("select id, customer, amount from events where id >= %d and id < %d", part*rows, (part+1)*rows)}
	for id := part * rows; id < (part+1)*rows; id++ {
		q.want.add(id, customerOf(id), amountOf(id))
	}
	return q
}

func join(variant int64) query {
	least := variant * 200
	var sums [regions]int64
	for id := range int64(events) {
		if amountOf(id) >= least {
			sums[regionOf(customerOf(id))] += amountOf(id)
		}
	}
	q := query{sql: fmt.Sprintf("select region, sum(amount) from events e join customers c on e.customer = c.id where amount >= %d group by 1", least)}
	for region, sum := range sums {
		q.want.add(int64(region), sum)
	}
	return q
}

// selfJoin builds a table of every event, so a few at once must spill.
func selfJoin(variant int64) query {
	var count, sum int64
	for id := range events - variant - 1 {
		count, sum = count+1, sum+amountOf(id)*amountOf(id+variant+1)+customerOf(id)-customerOf(id+variant+1)
	}
	q := query{sql: fmt.Sprintf("select count(*), sum(a.amount * b.amount + a.customer - b.customer) from events a join events b on a.id * 7919 = (b.id - %d) * 7919", variant+1)}
	q.want.add(count, sum)
	return q
}

// variants works out a kind's answers once.
func variants(kind func(variant int64) query) func(*rand.Rand) query {
	all := sync.OnceValue(func() []query { return []query{kind(0), kind(1), kind(2), kind(3)} })
	return func(random *rand.Rand) query { return all()[random.IntN(len(all()))] }
}

func anyLookup(random *rand.Rand) query { return lookup(random.Int64N(events)) }

var anyScan, anyExport, anyJoin, anySelfJoin = variants(scan), variants(export), variants(join), variants(selfJoin)

// deck returns a hundred queries in the proportions of the mix, shuffled.
func deck(random *rand.Rand) (queries []query) {
	for _, kind := range []struct {
		count int
		draw  func(*rand.Rand) query
	}{{60, anyLookup}, {22, anyScan}, {6, anyExport}, {10, anyJoin}, {2, anySelfJoin}} {
		for range kind.count {
			queries = append(queries, kind.draw(random))
		}
	}
	random.Shuffle(len(queries), func(i, j int) { queries[i], queries[j] = queries[j], queries[i] })
	return queries
}

// endless are queries that run until they are cancelled, each held up in another operator.
var endless = map[string]string{
	"scan":    "select sum(e.amount * r.range % 7) from events e, range(100000) r where tags['host'] <> tags['peer']",
	"join":    "select count(*) from range(4000000000) a join range(4000000000) b on a.range * 7919 = b.range * 7907",
	"group":   "select count(*) from (select range * 7919, count(*) from range(100000000000) group by 1)",
	"sort":    "select range from range(100000000000) order by range * 7919 % 1000003",
	"stalled": "select range, range + 1 from range(1000000000000)",
}
