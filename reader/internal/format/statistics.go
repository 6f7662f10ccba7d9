package format

import "flightd/reader/internal/thrift"

// Statistics describes the values of a chunk or a page.
type Statistics struct {
	// Min and Max are stored values, a string without its length. They hold
	// only if HasRange is set.
	Min, Max string
	HasRange bool
	NoNaN    bool
	legacy   bool // the range comes from the deprecated fields
	// The counts are negative if unknown.
	Nulls, Distinct int64
}

var noStatistics = Statistics{Nulls: -1, Distinct: -1}

func readStatistics(r *thrift.Reader) Statistics {
	s := noStatistics
	var ends [7][]byte // by field id
	for id := range r.Fields() {
		switch id {
		case 1, 2, 5, 6:
			ends[id] = r.Bytes()
		case 3:
			s.Nulls = r.Int()
		case 4:
			s.Distinct = r.Int()
		case 9:
			s.NoNaN = r.Int() == 0
		}
	}
	low, high := ends[6], ends[5]
	if low == nil || high == nil {
		low, high, s.legacy = ends[2], ends[1], true
	}
	s.Min, s.Max, s.HasRange = string(low), string(high), low != nil && high != nil
	return s
}
