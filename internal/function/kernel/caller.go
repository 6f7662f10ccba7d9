package kernel

import "flightd/internal/vector"

// Caller runs a kernel on arguments of any form, giving it the Input it asked for.
type Caller struct {
	run    Func
	input  Input
	result *vector.Type

	slots           []slot
	args            []*vector.Vector
	out, flat, wide vector.Vector
	valid           vector.Bitmap
	rows, positions []int32
}

// slot is the scratch memory of one argument.
type slot struct {
	view, flat vector.Vector
	repeated   uint64 // the ID of the constant that flat is full of
}

// NewCaller returns the caller of a kernel with that many arguments.
func NewCaller(run Func, input Input, result *vector.Type, args int) *Caller {
	return &Caller{run: run, input: input, result: result, slots: make([]slot, args), args: make([]*vector.Vector, args)}
}

// Call returns the results of n rows, in any form, valid until the next call.
func (c *Caller) Call(args []*vector.Vector, n int) (*vector.Vector, error) {
	if c.input == Raw {
		c.out.Reset(c.result, n)
		return &c.out, c.run(args, &c.out)
	}
	for i, arg := range args {
		c.args[i] = c.slots[i].flatten(arg, n)
	}
	if !c.intersectValidity(n) {
		c.out.Reset(c.result, n)
		return &c.out, c.run(c.args, &c.out)
	}
	if c.input == Blind {
		c.out.Reset(c.result, n)
		if c.run(c.args, &c.out) == nil {
			return c.masked(c.out.Flatten(&c.flat)), nil
		}
	}
	return c.callOnValid(n)
}

// Size returns the bytes of the caller's own vectors.
func (c *Caller) Size() int {
	size := c.out.Size() + c.flat.Size() + c.wide.Size()
	for i := range c.slots {
		size += c.slots[i].view.Size() + c.slots[i].flat.Size()
	}
	return size
}

// flatten writes a constant out once if it has an ID, and not for each batch.
func (s *slot) flatten(arg *vector.Vector, n int) *vector.Vector {
	if arg.Form != vector.Constant || arg.ID == 0 {
		s.repeated = 0
		return arg.Flatten(&s.flat)
	}
	if s.repeated != arg.ID || s.flat.Len < n {
		arg.Flatten(&s.flat)
		s.repeated = arg.ID
	}
	if s.flat.Len == n {
		return &s.flat
	}
	s.view.Slice(&s.flat, 0, n)
	return &s.view
}

// intersectValidity finds the rows without NULL arguments, and reports whether there are others.
func (c *Caller) intersectValidity(n int) bool {
	c.valid = c.valid[:0]
	for _, arg := range c.args {
		switch {
		case arg.Valid == nil:
		case len(c.valid) == 0:
			c.valid = append(c.valid, arg.Valid[:vector.Words(n)]...)
		default:
			for i := range c.valid {
				c.valid[i] &= arg.Valid[i]
			}
		}
	}
	return len(c.valid) > 0 && c.valid.Count(n) < n
}

func (c *Caller) masked(result *vector.Vector) *vector.Vector {
	result.ID = 0
	valid := result.OwnValidity()
	for i, word := range c.valid {
		valid[i] &= word
	}
	return result
}

// callOnValid runs the kernel on the rows without NULLs, and spreads its results out.
func (c *Caller) callOnValid(n int) (*vector.Vector, error) {
	c.rows = c.valid.AppendRows(c.rows[:0], n)
	if len(c.rows) == 0 {
		c.out.ResetConstant(vector.NullValue(c.result), n)
		return &c.out, nil
	}
	for i, arg := range c.args {
		s := &c.slots[i]
		if s.repeated != 0 {
			s.view.Slice(&s.flat, 0, len(c.rows))
		} else {
			s.view.Take(arg, c.rows)
		}
		c.args[i] = &s.view
	}
	c.out.Reset(c.result, len(c.rows))
	if err := c.run(c.args, &c.out); err != nil {
		return nil, err
	}
	c.positions = vector.Resized(c.positions, n)
	clear(c.positions)
	for position, row := range c.rows {
		c.positions[row] = int32(position)
	}
	c.wide.Take(c.out.Flatten(&c.flat), c.positions)
	return c.masked(&c.wide), nil
}

// Picker gathers rows of which some are missing.
type Picker struct {
	taken, flat vector.Vector
	rows        []int32
}

// Pick makes out the given rows of src, with NULL for a negative row.
func (p *Picker) Pick(out, src *vector.Vector, rows []int32) {
	p.rows = vector.Resized(p.rows, len(rows))
	missing := 0
	for i, row := range rows {
		p.rows[i] = max(row, 0)
		missing += Bit(row < 0)
	}
	switch missing {
	case len(rows):
		out.Reset(src.Type, 0)
		out.AppendNulls(len(rows))
	case 0:
		out.Take(src, rows)
	default:
		p.taken.Take(src, p.rows)
		out.Alias(p.taken.Flatten(&p.flat))
		valid := out.OwnValidity()
		for i, row := range rows {
			valid[i>>6] &^= uint64(uint32(row)>>31) << (uint(i) & 63)
		}
	}
}
