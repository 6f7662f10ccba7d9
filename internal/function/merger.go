package function

import (
	"flightd/internal/function/kernel"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// merger puts one vector together from values for disjoint sets of rows. It
// piles up copies of the parts, noting each row's place, and gathers at the end.
type merger struct {
	name      string
	result    *vector.Type
	charge    *kernel.Charge
	rows      []int32
	places    []int32 // by row of the batch
	order     []int32
	pile, out vector.Vector
	piled     int64 // bytes
}

func (c *compiler) merger(e *plan.Call) *merger {
	return &merger{name: e.Name, result: e.Result, charge: c.charge()}
}

func (m *merger) start(batch *vector.Batch, rows []int32) {
	m.rows, m.places = rows, vector.Resized(m.places, batch.Len)
	m.pile.Reset(m.result, 0)
	m.piled = 0
}

func (m *merger) put(values *vector.Vector, rows []int32) error {
	place, step, count := int32(m.pile.Len), int32(1), len(rows)
	if values.Form == vector.Constant {
		step, count = 0, 1
	}
	if m.piled += kernel.Weight(values, count); m.piled > kernel.MaxCopy {
		return kernel.TooLarge(m.name)
	}
	if err := m.charge.Cover(m.piled); err != nil {
		return err
	}
	if values.Type.Kind == vector.KindNull {
		m.pile.AppendNulls(count)
	} else {
		m.pile.Append(values, vector.Rows(count))
	}
	places := m.places
	for _, row := range rows {
		places[row] = place
		place += step
	}
	return nil
}

func (m *merger) finish() *vector.Vector {
	order := m.places
	if len(m.rows) < len(order) {
		m.order = vector.Resized(m.order, len(m.rows))
		vector.Gather(m.order, m.places, m.rows)
		order = m.order
	}
	m.out.Take(&m.pile, order)
	return &m.out
}
