package function

import (
	"slices"

	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// captured returns the columns that a lambda uses besides its parameters.
func captured(l *plan.Lambda) []*plan.Column {
	var columns []*plan.Column
	known := map[*plan.Column]bool{}
	plan.Contains(l, func(part plan.Expr) bool {
		switch part := part.(type) {
		case *plan.Lambda:
			for _, param := range part.Params {
				known[param] = true
			}
		case *plan.Column:
			if !known[part] {
				known[part], columns = true, append(columns, part)
			}
		}
		return false
	})
	return columns
}

// lambda is a function argument. As a node it notes the values of the columns
// that it captures; its kernel then calls apply.
type lambda struct {
	env      *Env
	body     node
	result   *vector.Type
	params   int
	captures []node
	varied   bool
	// scratch estimates the bytes, for each element, of the rows and selections that the body's parts keep.
	scratch int64
	charge  *kernel.Charge

	values      []*vector.Vector
	taken       []vector.Vector
	batch       vector.Batch
	placeholder vector.Vector
}

func (c *compiler) lambda(e *plan.Lambda) (_ node, err error) {
	columns := captured(e)
	l := &lambda{
		env: c.env, result: e.Type(), params: len(e.Params), varied: c.usage(e).varied,
		scratch: scratchOf(e), charge: c.charge(),
		captures: make([]node, len(columns)), values: make([]*vector.Vector, len(columns)), taken: make([]vector.Vector, len(columns)),
	}
	for i, column := range columns {
		if l.captures[i], err = c.compile(column); err != nil {
			return nil, err
		}
	}
	inner := &compiler{env: c.env, inputs: slices.Concat(e.Params, columns), uses: c.uses, meter: c.meter}
	l.body, err = inner.compile(e.Body)
	return l, err
}

func scratchOf(e *plan.Lambda) (bytes int64) {
	const bytesOfPart = 8
	plan.Contains(e, func(plan.Expr) bool {
		bytes += bytesOfPart
		return false
	})
	return bytes
}

func (l *lambda) eval(batch *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	for i, capture := range l.captures {
		if l.values[i], err = capture.eval(batch, rows); err != nil {
			return nil, err
		}
	}
	// A flat placeholder keeps the call from computing one row for all.
	if l.varied {
		l.placeholder.Reset(vector.Null, len(rows))
	} else {
		l.placeholder.ResetConstant(vector.NullValue(vector.Null), len(rows))
	}
	return &l.placeholder, nil
}

func (l *lambda) apply(params []*vector.Vector, owners []int32) (*vector.Vector, error) {
	if err := l.env.Err(); err != nil || len(owners) == 0 {
		return vector.New(l.result, 0), err
	}
	if err := l.charge.Cover(l.scratch * int64(len(owners))); err != nil {
		return nil, err
	}
	l.batch.Columns, l.batch.Len = append(l.batch.Columns[:0], params[:l.params]...), len(owners)
	for i, value := range l.values {
		l.taken[i].Take(value, owners)
		l.batch.Columns = append(l.batch.Columns, &l.taken[i])
	}
	return l.body.eval(&l.batch, vector.Rows(len(owners)))
}
