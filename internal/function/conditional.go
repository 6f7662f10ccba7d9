package function

import (
	"flightd/internal/fault"
	"flightd/internal/vector"
)

// choice is CASE. Each branch sees only the rows that take it.
type choice struct {
	conditions []filter
	branches   []node // one more than conditions
	*merger
	open []int32
}

func newChoice(m *merger, args []node) *choice {
	c := &choice{merger: m}
	for ; len(args) > 1; args = args[2:] {
		c.conditions, c.branches = append(c.conditions, filterOf(args[0])), append(c.branches, args[1])
	}
	if len(args) == 0 {
		args = []node{newConstant(vector.NullValue(m.result))}
	}
	c.branches = append(c.branches, args[0])
	return c
}

func (c *choice) eval(batch *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	c.start(batch, rows)
	c.open = append(c.open[:0], rows...)
	for i, branch := range c.branches {
		taking := c.open
		if i < len(c.conditions) {
			if taking, err = c.conditions[i].selectRows(batch, c.open); err != nil {
				return nil, err
			}
		}
		if len(taking) == 0 {
			continue
		}
		values, err := branch.eval(batch, taking)
		if err != nil || len(taking) == len(rows) {
			return values, err
		}
		if err := c.put(values, taking); err != nil {
			return nil, err
		}
		if len(taking) == len(c.open) {
			break
		}
		c.open = without(c.open, c.open, taking)
	}
	return c.finish(), nil
}

// coalesce evaluates each argument for the rows that are still NULL.
type coalesce struct {
	args []node
	*merger
	open, nulls, valid []int32
	taken              vector.Vector
}

func (c *coalesce) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	c.start(batch, rows)
	c.open = append(c.open[:0], rows...)
	for i, arg := range c.args {
		values, err := arg.eval(batch, c.open)
		if err != nil {
			return nil, err
		}
		c.nulls = byValidity(c.nulls, values, vector.Rows(values.Len), true)
		if len(c.nulls) == 0 || i == len(c.args)-1 {
			if len(c.open) == len(rows) {
				return values, nil
			}
			if err := c.put(values, c.open); err != nil {
				return nil, err
			}
			break
		}
		c.valid = without(c.valid, vector.Rows(values.Len), c.nulls)
		c.taken.Take(values, c.valid)
		vector.Gather(c.valid, c.open, c.valid)
		if err := c.put(&c.taken, c.valid); err != nil {
			return nil, err
		}
		vector.Gather(c.open, c.open, c.nulls)
		c.open = c.open[:len(c.nulls)]
	}
	return c.finish(), nil
}

// attempt is TRY: it halves the rows until those that fail stand alone, and makes them NULL.
type attempt struct {
	arg node
	*merger
	null vector.Vector
}

func (a *attempt) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	a.start(batch, rows)
	if err := a.try(batch, rows); err != nil {
		return nil, err
	}
	return a.finish(), nil
}

func (a *attempt) try(batch *vector.Batch, rows []int32) error {
	values, err := a.arg.eval(batch, rows)
	switch {
	case err == nil:
		return a.put(values, rows)
	case fault.KindOf(err) != fault.Invalid:
		return err
	case len(rows) == 1:
		a.null.ResetConstant(vector.NullValue(a.result), 1)
		return a.put(&a.null, rows)
	}
	if err := a.try(batch, rows[:len(rows)/2]); err != nil {
		return err
	}
	return a.try(batch, rows[len(rows)/2:])
}
