package reader

import (
	"slices"

	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/reader/internal/column"
)

// mostWinners is the greatest limit of a top-N for which the winners of a morsel
// are found before its other columns are read.
const mostWinners = 1 << 14

// isTopN reports whether only the first Limit rows in an order are wanted.
func (s *source) isTopN() bool { return s.Order != nil && s.Limit > 0 && s.Limit <= mostWinners }

// readBest reads the spans twice: the filters and the order's key to find the
// rows that can win, and then the other columns of those rows alone.
func (l *lane) readBest(spans []span, emit func() error) error {
	order := l.source.Order
	best := newContest(order, l.source.Columns[order.Column].Type, int(l.source.Limit))
	flush := func() error { return l.readRows(best.winners(), emit) }
	for _, s := range spans {
		for first := s.first; first < s.end; {
			// Ties are all kept, so a contest is ended before it can grow large.
			end := min(s.end, first+contestRows)
			if err := l.eachWindow([]span{{first, end}}, func(rows column.Items) error { return l.enter(best, rows) }); err != nil {
				return err
			}
			if first = end; len(best.rows) > contestRows {
				if err := flush(); err != nil {
					return err
				}
			}
		}
	}
	return flush()
}

const contestRows = 1 << 17

func (l *lane) enter(best *contest, rows column.Items) error {
	rows, err := l.sieve.apply(l, rows)
	if err != nil || len(rows.At) == 0 {
		return err
	}
	keys, err := l.sieve.column(l, l.source.Order.Column, rows)
	if err == nil {
		best.enter(keys, rows)
	}
	return err
}

// readRows emits some ascending rows of the group, without filtering them.
func (l *lane) readRows(rows []int64, emit func() error) error {
	const farthest = 1 << 20 // from the first row of a batch
	var at []int32
	for len(rows) > 0 {
		at = at[:0]
		for _, row := range rows[:min(len(rows), l.window)] {
			if row-rows[0] < farthest && (!l.group.isAnchored || l.group.inOneSpan(rows[0], row)) {
				at = append(at, int32(row-rows[0]))
			}
		}
		l.open(rows[0])
		isDone, err := l.try(column.Items{Base: rows[0], At: at}, func(items column.Items) error { return l.complete(items, emit) })
		if err != nil {
			return err
		}
		if isDone {
			rows = rows[len(at):]
		}
	}
	return nil
}

// inOneSpan reports whether the pages between two rows are among those fetched.
func (g *group) inOneSpan(first, last int64) bool {
	return slices.ContainsFunc(g.spans, func(s span) bool { return s.first <= first && last < s.end })
}

// contest keeps the best rows in an order, and all that tie with the last of them.
type contest struct {
	order *scan.Order
	limit int

	keys, spare *vector.Vector
	rows        []int64
	threshold   int // the row of keys that a new one must reach, or -1
	crowd       int // how many rows call for a selection
	chosen      []int32
}

func newContest(order *scan.Order, t *vector.Type, limit int) *contest {
	return &contest{order: order, limit: limit, keys: vector.New(t, 0), spare: vector.New(t, 0), threshold: -1, crowd: 2 * limit}
}

func (c *contest) compare(a *vector.Vector, i int32, b *vector.Vector, j int32) int {
	return c.order.Compare(a, int(i), b, int(j))
}

// enter takes a batch's keys. Logs come in order of time, so it tries the end
// that looks better first: its rows then keep the others out.
func (c *contest) enter(keys *vector.Vector, rows column.Items) {
	n := int32(keys.Len)
	row, step := int32(0), int32(1)
	if c.compare(keys, n-1, keys, 0) < 0 {
		row, step = n-1, -1
	}
	for row >= 0 && row < n {
		c.chosen = c.chosen[:0]
		for ; row >= 0 && row < n && len(c.rows) < c.crowd; row += step {
			if c.threshold < 0 || c.compare(keys, row, c.keys, int32(c.threshold)) <= 0 {
				c.chosen, c.rows = append(c.chosen, row), append(c.rows, rows.Base+int64(rows.At[row]))
			}
		}
		if c.keys.Append(keys, c.chosen); len(c.rows) >= c.crowd {
			c.dropLosers()
		}
	}
}

func (c *contest) dropLosers() {
	if len(c.rows) <= c.limit {
		return
	}
	order := slices.Clone(vector.Rows(len(c.rows)))
	slices.SortFunc(order, func(i, j int32) int { return c.compare(c.keys, i, c.keys, j) })
	n := c.limit
	for n < len(order) && c.compare(c.keys, order[n], c.keys, order[n-1]) == 0 {
		n++
	}
	rows := make([]int64, n, 2*n)
	vector.Gather(rows, c.rows, order[:n])
	c.spare.Reset(c.keys.Type, 0)
	c.spare.Append(c.keys, order[:n])
	c.keys, c.spare, c.rows, c.threshold, c.crowd = c.spare, c.keys, rows, n-1, 2*n
}

// winners returns the rows that are left, in ascending order, and starts anew.
func (c *contest) winners() []int64 {
	c.dropLosers()
	rows := c.rows
	slices.Sort(rows)
	*c = *newContest(c.order, c.keys.Type, c.limit)
	return rows
}
