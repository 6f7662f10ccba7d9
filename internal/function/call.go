package function

import (
	"cmp"

	"flightd/internal/function/kernel"
	"flightd/internal/plan"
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

// boxed returns the value, or nil for a nested one too large to be worth boxing.
func (c *constant) boxed() *vector.Value {
	const heaviestBoxed = 4 << 20
	if c.value == nil && (c.vector.Children == nil || kernel.Weight(&c.vector, 1) <= heaviestBoxed) {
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
	*plan.Call
	caller *kernel.Caller
	args   []node
	charge *kernel.Charge
	// builds is set if the kernel may copy its arguments, or repeat parts of them.
	builds bool

	values       []*vector.Vector
	firstRows    []vector.Vector
	flat, result vector.Vector
}

// selectors give a part of their first argument, in place.
var selectors = map[string]bool{
	plan.FuncField: true, plan.FuncMapValue: true, plan.FuncListElement: true, plan.FuncEntriesValue: true,
	plan.FuncMapKeys: true, plan.FuncMapValues: true, plan.FuncMapEntries: true,
}

func newCall(e *plan.Call, caller *kernel.Caller, args []node, charge *kernel.Charge) *call {
	const fewTexts = 3 // of which a kernel checks the result itself
	builds := e.Result.IsNested() && !selectors[e.Name] || e.Result.Layout() == vector.LayoutView && len(args) > fewTexts
	return &call{Call: e, caller: caller, args: args, charge: charge, builds: builds, values: make([]*vector.Vector, len(args))}
}

func (c *call) eval(batch *vector.Batch, rows []int32) (_ *vector.Vector, err error) {
	uniform := !c.Volatile && len(rows) > 1
	for i, arg := range c.args {
		if c.values[i], err = arg.eval(batch, rows); err != nil {
			return nil, err
		}
		uniform = uniform && c.values[i].Form == vector.Constant
	}
	if uniform {
		return c.once(len(rows))
	}
	return c.run(len(rows))
}

// run calls the kernel within the limits of memory.
func (c *call) run(n int) (*vector.Vector, error) {
	if c.builds {
		if err := coverCopy(c.charge, c.Name, c.values...); err != nil {
			return nil, err
		}
	}
	result, err := c.caller.Call(c.values, n)
	if err == nil && c.builds && kernel.Weight(result, n) > kernel.MaxCopy {
		err = kernel.TooLarge(c.Name)
	}
	return result, cmp.Or(err, c.charge.Cover(int64(c.caller.Size())))
}

// coverCopy charges for a deep copy of the values, before it is made. A constant counts once.
func coverCopy(charge *kernel.Charge, name string, values ...*vector.Vector) error {
	var bytes int64
	for _, v := range values {
		rows := v.Len
		if v.Form == vector.Constant {
			rows = 1
		}
		if bytes += kernel.Weight(v, rows); bytes > kernel.MaxCopy {
			return kernel.TooLarge(name)
		}
	}
	return charge.Cover(bytes)
}

// once computes one row for all n, whose arguments are the same.
func (c *call) once(n int) (*vector.Vector, error) {
	c.firstRows = vector.Resized(c.firstRows, len(c.values))
	for i, value := range c.values {
		c.firstRows[i].Slice(value, 0, 1)
		c.values[i] = &c.firstRows[i]
	}
	result, err := c.run(1)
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
