package window

import (
	"context"

	"flightd/internal/vector"
)

// span is the rows from start up to end. It is empty unless start < end.
type span struct{ start, end int32 }

func (s span) len() int { return max(0, int(s.end-s.start)) }

// runs divides the rows into consecutive spans.
type runs struct {
	index  []int32 // by row
	starts []int32 // by run, and then the number of rows
}

func (r *runs) around(row int) span { return span{r.starts[r.index[row]], r.starts[r.index[row]+1]} }

func (r *runs) cutAt(isStart []bool) {
	r.index, r.starts = vector.Resized(r.index, len(isStart)), r.starts[:0]
	for row, starts := range isStart {
		if starts || row == 0 {
			r.starts = append(r.starts, int32(row))
		}
		r.index[row] = int32(len(r.starts) - 1)
	}
	r.starts = append(r.starts, int32(len(isStart)))
}

func (c *Calculator) findRuns(ctx context.Context) error {
	partition, err := c.evaluateAll(ctx, c.node.Partition)
	if err != nil {
		return err
	}
	if c.order, err = c.evaluateAll(ctx, keyExprs(c.node.Order)); err != nil {
		return err
	}
	isStart := make([]bool, c.rows.Len)
	markChanges(isStart, partition)
	c.partitions.cutAt(isStart)
	markChanges(isStart, c.order)
	c.peers.cutAt(isStart)
	return nil
}

// markChanges marks each row in which a key differs from the row before.
func markChanges(changed []bool, keys []*vector.Vector) {
	for _, key := range keys {
		isPlain := key.Form == vector.Flat && key.Valid == nil
		switch layout := key.Type.Layout(); {
		case isPlain && layout == vector.LayoutInt64:
			markChangedValues(changed, vector.Values[int64](key))
		case isPlain && layout == vector.LayoutInt32:
			markChangedValues(changed, vector.Values[int32](key))
		default:
			for row := 1; row < len(changed); row++ {
				changed[row] = changed[row] || vector.Compare(key, row-1, key, row) != 0
			}
		}
	}
}

func markChangedValues[T comparable](changed []bool, values []T) {
	for row := 1; row < len(changed); row++ {
		changed[row] = changed[row] || values[row-1] != values[row]
	}
}
