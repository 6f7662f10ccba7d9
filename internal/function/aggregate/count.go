package aggregate

import (
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

func init() {
	define("count count_star", definition{
		counts: true,
		bind: func(args []plan.Expr) (*vector.Type, error) {
			if len(args) > 1 {
				return nil, errNoOverload
			}
			return vector.Int64, nil
		},
		states: func(m plan.Measure, account *memory.Account) States {
			return &count{fixed[int64]{account: account, merge: func(into, from *int64) { *into += *from }}, len(m.Args) == 0}
		},
	})
}

type count struct {
	fixed[int64]
	allRows bool
}

func (c *count) Update(groups []uint32, args []*vector.Vector) error {
	counts := c.states
	switch {
	case c.allRows || !args[0].MayHaveNulls():
		for _, group := range groups {
			counts[group]++
		}
	case args[0].Form == vector.Dictionary:
		valid := args[0].Dict.Valid
		for row, code := range args[0].Codes {
			counts[groups[row]] += int64(valid[code>>6] >> (code & 63) & 1)
		}
	default:
		for _, row := range c.validRows(args[0].Flatten(&c.flat[0])) {
			counts[groups[row]]++
		}
	}
	return nil
}

func (c *count) UpdateOne(rows int, args []*vector.Vector) error {
	switch {
	case c.allRows || !args[0].MayHaveNulls():
		c.states[0] += int64(rows)
	case args[0].Form == vector.Flat:
		c.states[0] += int64(args[0].Valid.Count(rows))
	default:
		return c.Update(groupZero(&c.zeros, rows), args)
	}
	return nil
}

func (c *count) Finish(first, n int, into *vector.Vector) error {
	into.Reset(vector.Int64, n)
	copy(vector.Values[int64](into), c.states[first:])
	return nil
}
