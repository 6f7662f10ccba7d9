package function

import (
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// connective is AND or OR. A row goes on to the next term until one decides it.
type connective struct {
	terms    []node
	filters  []filter
	deciding byte // false for AND, true for OR

	open, positions []int32
	flat, out       vector.Vector
}

func newConnective(terms []node, deciding byte) *connective {
	c := &connective{terms: terms, deciding: deciding}
	for _, term := range terms {
		c.filters = append(c.filters, filterOf(term))
	}
	return c
}

func (c *connective) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	c.out.Reset(vector.Bool, len(rows))
	c.open = append(c.open[:0], rows...)
	c.positions = append(c.positions[:0], vector.Rows(len(rows))...)
	for _, term := range c.terms {
		truth, err := term.eval(batch, c.open)
		if err != nil {
			return nil, err
		}
		if c.absorb(truth.Flatten(&c.flat)); len(c.open) == 0 {
			break
		}
	}
	return &c.out, nil
}

// absorb records a term's values for the open rows, and closes those it decides.
func (c *connective) absorb(truth *vector.Vector) {
	n, hasNulls := 0, truth.Valid != nil || c.out.Valid != nil
	for i, position := range c.positions {
		value := truth.Data[i]
		if hasNulls {
			if truth.IsNull(i) {
				value = c.deciding ^ 1
				c.out.SetNull(int(position))
			} else if value == c.deciding && c.out.Valid != nil {
				c.out.Valid.Set(int(position))
			}
		}
		c.out.Data[position] = value
		c.open[n], c.positions[n] = c.open[i], position
		n += kernel.Bit(value != c.deciding)
	}
	c.open, c.positions = c.open[:n], c.positions[:n]
}

type conjunction struct{ *connective }

func newConjunction(terms []node) conjunction { return conjunction{newConnective(terms, 0)} }

func (c conjunction) selectRows(batch *vector.Batch, rows []int32) (_ []int32, err error) {
	for _, term := range c.filters {
		if rows, err = term.selectRows(batch, rows); err != nil || len(rows) == 0 {
			break
		}
	}
	return rows, err
}

type disjunction struct{ *connective }

func newDisjunction(terms []node) disjunction { return disjunction{newConnective(terms, 1)} }

func (d disjunction) selectRows(batch *vector.Batch, rows []int32) ([]int32, error) {
	d.open = append(d.open[:0], rows...)
	for _, term := range d.filters {
		passed, err := term.selectRows(batch, d.open)
		if err != nil {
			return nil, err
		}
		if len(passed) == len(d.open) {
			return rows, nil
		}
		d.open = without(d.open, d.open, passed)
	}
	d.positions = without(d.positions, rows, d.open)
	return d.positions, nil
}
