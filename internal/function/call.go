package function

import (
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

// column gathers the rows of one of the batch's columns.
type column struct {
	index int
	taken vector.Vector
}

func (c *column) eval(batch *vector.Batch, rows []int32) (*vector.Vector, error) {
	if len(rows) == batch.Len {
		return batch.Columns[c.index], nil
	}
	c.taken.Take(batch.Columns[c.index], rows)
	return &c.taken, nil
}

// constant is a literal, or a call that has been folded.
type constant struct {
	value  *vector.Value
	vector vector.Vector
}

func newConstant(x vector.Value) *constant { return &constant{value: &x} }

// constantOf keeps the one row of v, whose maker must not be called again.
func constantOf(v *vector.Vector) *constant {
	c := &constant{}
	c.vector.Alias(v.Flatten(&vector.Vector{}))
	c.vector.ID = vector.NewID()
	return c
}

// boxed returns the value, or nil for a list too long to be worth boxing.
func (c *constant) boxed() *vector.Value {
	const longestBoxed = 1 << 17
	if c.value == nil && (c.vector.Children == nil || c.vector.Children[0].Len <= longestBoxed) {
		c.value = new(c.vector.Value(0))
	}
	return c.value
}

func (c *constant) eval(_ *vector.Batch, rows []int32) (*vector.Vector, error) {
	if c.vector.ID == 0 {
		c.vector.ResetConstant(*c.value, 1)
		c.vector.ID = vector.NewID()
	}
	c.vector.Repeat(len(rows))
	return &c.vector, nil
}

// failure is a constant that could not be computed.
type failure struct{ err error }

func (f failure) eval(*vector.Batch, []int32) (*vector.Vector, error) { return nil, f.err }

// call runs a kernel on the values of its arguments.
type call struct {
	caller   *kernel.Caller
	args     []node
	volatile bool

	values       []*vector.Vector
	firstRows    []vector.Vector
	flat, result vector.Vector
}

func newCall(caller *kernel.Caller, args []node, volatile bool) *call {
	return &call{caller: caller, args: args, volatile: volatile, values: make([]*vector.Vector, len(args))}
}

func (c *call) eval(batch *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	uniform := !c.volatile && len(rows) > 1
	for i, arg := range c.args {
		if c.values[i], err = arg.eval(batch, rows); err != nil {
			return nil, err
		}
		uniform = uniform && c.values[i].Form == vector.Constant
	}
	if uniform {
		return c.once(len(rows))
	}
	return c.caller.Call(c.values, len(rows))
}

// once computes one row for all n, whose arguments are the same.
func (c *call) once(n int) (*vector.Vector, error) {
	c.firstRows = vector.Resized(c.firstRows, len(c.values))
	for i, value := range c.values {
		c.firstRows[i].Slice(value, 0, 1)
		c.values[i] = &c.firstRows[i]
	}
	result, err := c.caller.Call(c.values, 1)
	if err != nil {
		return nil, err
	}
	return repeated(&c.result, result.Flatten(&c.flat), n), nil
}

// repeated makes dst n rows of the one value of a flat vector.
func repeated(dst, one *vector.Vector, n int) *vector.Vector {
	dst.Alias(one)
	dst.ID = 0
	dst.Repeat(n)
	return dst
}
