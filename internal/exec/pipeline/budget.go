package pipeline

// Operators together keep to half of the memory limit. The other half is for
// what cannot spill: scans, results on their way, caches, and the moment in
// which a growing buffer exists twice.

// Budget returns the bytes that the query's operators may count on.
func (q *Query) Budget() int64 {
	return q.Memory.Pool().Limit() / 2 / int64(max(1, q.scheduler.queries.Load()))
}

// Crowded reports whether memory would be short after taking so many more
// bytes. A query may pass its budget while the others leave theirs unused.
func (q *Query) Crowded(more int64) bool {
	pool := q.Memory.Pool()
	return pool.Used()+more > pool.Limit()/2 && q.Memory.Used()+more > q.Budget()
}

// Allowance returns the bytes that one lane of an operator may hold however
// crowded memory is: spilling less would cost much and free nothing.
func (q *Query) Allowance() int64 { return q.Budget() / 16 / int64(q.Width()) }

// ShouldSpill reports whether a lane should write out the bytes that it holds
// for an operator, given that it will need more to make use of them.
func (q *Query) ShouldSpill(held, more int64) bool {
	return q.ForceSpill || held+more > q.Allowance() && q.Crowded(more)
}
