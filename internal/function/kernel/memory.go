package kernel

import (
	"runtime"

	"github.com/dustin/go-humanize"

	"flightd/internal/fault"
	"flightd/internal/memory"
)

const (
	// chargeStep is what an evaluator may keep for free, and the unit in which
	// it is charged beyond that. Ordinary expressions never touch the account.
	chargeStep = 1 << 20
	// maxKept bounds an evaluator that has no account, as during planning.
	maxKept = 2 * MaxCopy
)

// Meter charges a query for the buffers that one evaluator keeps between batches.
type Meter struct {
	account    *memory.Account
	kept, paid int64
}

// NewMeter returns the meter of an evaluator that runs in env.
func NewMeter(env *Env) *Meter { return &Meter{account: env.Memory, paid: chargeStep} }

func (m *Meter) add(bytes int64) error {
	if due := m.kept + bytes - m.paid; due > 0 {
		if err := m.pay((due + chargeStep - 1) / chargeStep * chargeStep); err != nil {
			return err
		}
	}
	m.kept += bytes
	return nil
}

func (m *Meter) pay(bytes int64) error {
	if m.account != nil {
		if err := m.account.Reserve(bytes); err != nil {
			return err
		}
		// An evaluator is not closed: its buffers last until it is collected.
		runtime.AddCleanup(m, m.account.Release, bytes)
	} else if m.paid+bytes > maxKept {
		return fault.Errorf(fault.Exhausted, "a constant expression is too large: it needs more than %s", humanize.IBytes(maxKept))
	}
	m.paid += bytes
	return nil
}

// Charge is one node's share of a meter. Nodes reuse their buffers, so it is
// the most that the node has needed. A nil Charge charges nobody.
type Charge struct {
	Meter *Meter
	bytes int64
}

// Cover raises the charge to that many bytes.
func (c *Charge) Cover(bytes int64) error {
	if c == nil || bytes <= c.bytes {
		return nil
	}
	if err := c.Meter.add(bytes - c.bytes); err != nil {
		return err
	}
	c.bytes = bytes
	return nil
}
