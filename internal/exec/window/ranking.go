package window

import (
	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/vector"
)

type ranking func(c *Calculator, args []*vector.Vector) (*vector.Vector, error)

var rankings = map[string]ranking{
	"row_number": rankBy(vector.Int64, func(_ *Calculator, row int, partition, _ span) int64 {
		return int64(row) - int64(partition.start) + 1
	}),
	"rank": rankBy(vector.Int64, func(_ *Calculator, _ int, partition, peers span) int64 {
		return int64(peers.start-partition.start) + 1
	}),
	"dense_rank": rankBy(vector.Int64, func(c *Calculator, row int, partition, _ span) int64 {
		return int64(c.peers.index[row]-c.peers.index[partition.start]) + 1
	}),
	"percent_rank": rankBy(vector.Float64, func(_ *Calculator, _ int, partition, peers span) float64 {
		return float64(peers.start-partition.start) / float64(max(1, partition.len()-1))
	}),
	"cume_dist": rankBy(vector.Float64, func(_ *Calculator, _ int, partition, peers span) float64 {
		return float64(peers.end-partition.start) / float64(partition.len())
	}),
	"ntile": ntile,
}

func rankBy[T any](t *vector.Type, rank func(c *Calculator, row int, partition, peers span) T) ranking {
	return func(c *Calculator, _ []*vector.Vector) (*vector.Vector, error) {
		result := vector.New(t, c.rows.Len)
		for row, ranks := 0, vector.Values[T](result); row < len(ranks); row++ {
			ranks[row] = rank(c, row, c.partitions.around(row), c.peers.around(row))
		}
		return result, nil
	}
}

// ntile gives the spare rows to the first buckets, one each.
func ntile(c *Calculator, args []*vector.Vector) (*vector.Vector, error) {
	result := vector.New(vector.Int64, c.rows.Len)
	for row, tiles := 0, vector.Values[int64](result); row < len(tiles); row++ {
		if args[0].IsNull(row) {
			result.SetNull(row)
			continue
		}
		buckets, partition := kernel.At[int64](args[0], row), c.partitions.around(row)
		if buckets < 1 {
			return nil, fault.Invalidf("the argument of ntile must be positive, not %d", buckets)
		}
		position := int64(row) - int64(partition.start)
		size, spare := int64(partition.len())/buckets, int64(partition.len())%buckets
		if position < spare*(size+1) {
			tiles[row] = 1 + position/(size+1)
		} else {
			tiles[row] = 1 + (position-spare)/size
		}
	}
	return result, nil
}
