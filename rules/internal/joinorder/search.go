package joinorder

import "slices"

// tree is one way to join some inputs.
type tree struct {
	members       set
	left, right   *tree // nil for a single input
	rows, cost    float64
	keyed, linked set // the members' neighbours
}

// buildCost is what a row costs to put into a hash table, in probes.
const buildCost = 3

func (g *graph) leaf(input int) *tree {
	return &tree{members: 1 << input, rows: g.model.Rows(g.inputs[input]), keyed: g.keyed[input], linked: g.linked[input]}
}

func (g *graph) rowsOf(a, b *tree) float64 {
	rows := a.rows * b.rows / g.model.Combinations(g.keysBetween(a.members, b.members))
	for i, filter := range g.filters {
		if filter.spans(a.members, b.members) {
			rows *= g.shares[i]
		}
	}
	return max(rows, 1)
}

// work is what it takes to join two trees into so many rows.
func work(a, b *tree, rows float64) float64 {
	if a.keyed&b.members == 0 {
		return a.rows*b.rows + rows
	}
	return buildCost*min(a.rows, b.rows) + max(a.rows, b.rows) + rows
}

// joined keeps the inputs in their written order. Which side builds is decided later.
func joined(a, b *tree, rows float64) *tree {
	if b.members.first() < a.members.first() {
		a, b = b, a
	}
	return &tree{
		members: a.members | b.members, left: a, right: b,
		rows: rows, cost: a.cost + b.cost + work(a, b, rows),
		keyed: a.keyed | b.keyed, linked: a.linked | b.linked,
	}
}

// search returns a cheap tree without cross products for connected inputs.
func (g *graph) search(component set) *tree {
	var trees []*tree
	for rest := component; rest != 0; rest &= rest - 1 {
		trees = append(trees, g.leaf(rest.first()))
	}
	for len(trees) > maxExact {
		trees = g.joinCheapest(trees)
	}
	return g.searchAll(trees)
}

// joinCheapest is a greedy step: it joins the two trees that grow least by it.
func (g *graph) joinCheapest(trees []*tree) []*tree {
	var best *tree
	var bestScore float64
	for i, a := range trees {
		for _, b := range trees[:i] {
			if a.linked&b.members == 0 {
				continue
			}
			rows := g.rowsOf(a, b)
			score := rows - max(a.rows, b.rows)
			if a.keyed&b.members == 0 {
				score += a.rows * b.rows
			}
			if best == nil || score < bestScore {
				best, bestScore = joined(a, b, rows), score
			}
		}
	}
	return append(slices.DeleteFunc(trees, func(t *tree) bool { return t.members.within(best.members) }), best)
}

// searchAll finds the best tree for each connected subset, from the small ones up.
func (g *graph) searchAll(trees []*tree) *tree {
	best := make([]*tree, 1<<len(trees))
	for i, t := range trees {
		best[1<<i] = t
	}
	for subset := 1; subset < len(best); subset++ {
		// The lowest member stays in the other half, so each split comes up once.
		others := subset & (subset - 1)
		for half := others; half > 0; half = (half - 1) & others {
			a, b := best[subset^half], best[half]
			if a == nil || b == nil || a.linked&b.members == 0 {
				continue
			}
			if known := best[subset]; known == nil {
				best[subset] = joined(a, b, g.rowsOf(a, b))
			} else if a.cost+b.cost+work(a, b, known.rows) < known.cost {
				best[subset] = joined(a, b, known.rows)
			}
		}
	}
	return best[len(best)-1]
}
