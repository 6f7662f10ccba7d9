package aggregate

import (
	"flightd/internal/function/kernel"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// charge keeps an account in step with memory that Go allocates.
type charge struct {
	account *memory.Account
	bytes   int64
}

func (c *charge) set(bytes int) error {
	if more := int64(bytes) - c.bytes; more < 0 {
		c.account.Release(-more)
	} else if more > 0 {
		if err := c.account.Reserve(more); err != nil {
			return err
		}
	}
	c.bytes = int64(bytes)
	return nil
}

// ahead charges for copies of some rows before they are made. Rows may share
// one long string or list, so that their copies dwarf the batch.
func (c *charge) ahead(columns []*vector.Vector, rows []int32) error {
	var bytes int64
	for _, column := range columns {
		if column.Type.Layout() == vector.LayoutView || column.Type.IsNested() {
			bytes += kernel.WeightOf(column, rows)
		}
	}
	if bytes > kernel.MaxCopy {
		return kernel.TooLarge("an aggregate")
	}
	return c.set(int(c.bytes + bytes))
}

func (c *charge) release() {
	c.account.Release(c.bytes)
	c.bytes = 0
}
