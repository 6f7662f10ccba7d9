package text

import (
	"flightd/internal/fault"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// These compare bytes, not characters, as DuckDB's do.

func init() {
	double := vector.Float64
	registry.Define("levenshtein editdist3", fn(bigint, varchar, varchar).Runs(quadratic(levenshtein)))
	registry.Define("damerau_levenshtein", fn(bigint, varchar, varchar).Runs(quadratic(damerauLevenshtein)))
	registry.Define("jaro_similarity", fn(double, varchar, varchar).Runs(quadratic(jaro)))
	registry.Define("jaro_winkler_similarity", fn(double, varchar, varchar).Runs(quadratic(jaroWinkler)))
	for _, name := range []string{"jaro_similarity", "jaro_winkler_similarity"} {
		registry.Define(name, fn(double, varchar, varchar, double).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
			similarity := b.Call(name, args[:2]...)
			return b.Call("multiply", similarity, b.Cast(b.Call(plan.FuncGreaterEqual, similarity, args[2]), double))
		})))
	}
	registry.Define("hamming mismatches", fn(bigint, varchar, varchar).MayFail().Runs(kernel.Scalars(hamming)))
	registry.Define("jaccard", fn(double, varchar, varchar).MayFail().Runs(kernel.Scalars(jaccard)))
}

// mostPairs bounds the product of two strings' lengths, which the time grows with.
const mostPairs = 1 << 24

func quadratic[T any](measure func(a, b []byte) T) kernel.Prepare {
	return kernel.Scalars(func(r *row) (result T) {
		a, b := r.Bytes(0), r.Bytes(1)
		if len(a)*len(b) > mostPairs {
			r.Check(fault.Errorf(fault.Exhausted, "%s of strings of %d and %d bytes: the product of the lengths may be at most %d", r.Call.Name, len(a), len(b), mostPairs))
			return result
		}
		return measure(a, b)
	})
}

func levenshtein(a, b []byte) int64 {
	distances := make([]int64, len(b)+1)
	for j := range distances {
		distances[j] = int64(j)
	}
	for _, x := range a {
		diagonal := distances[0]
		distances[0]++
		for j, y := range b {
			diagonal, distances[j+1] = distances[j+1], min(diagonal+int64(kernel.Bit(x != y)), distances[j]+1, distances[j+1]+1)
		}
	}
	return distances[len(b)]
}

// damerauLevenshtein also counts a swap of two bytes as one edit, with further edits between them.
func damerauLevenshtein(a, b []byte) int64 {
	width := len(b) + 1
	distances := make([]int32, (len(a)+1)*width)
	var lastRow [256]int
	for i := 0; i <= len(a); i++ {
		lastColumn := 0
		for j := range width {
			if i == 0 || j == 0 {
				distances[i*width+j] = int32(i + j)
				continue
			}
			at, same := i*width+j, a[i-1] == b[j-1]
			distances[at] = min(distances[at-width-1]+int32(kernel.Bit(!same)), distances[at-1]+1, distances[at-width]+1)
			if k, l := lastRow[b[j-1]], lastColumn; k > 0 && l > 0 {
				distances[at] = min(distances[at], distances[(k-1)*width+l-1]+int32(i-k+j-l-1))
			}
			if same {
				lastColumn = j
			}
		}
		if i > 0 {
			lastRow[a[i-1]] = i
		}
	}
	return int64(distances[len(distances)-1])
}

func jaro(a, b []byte) float64 {
	reach, taken := max(0, max(len(a), len(b))/2-1), make([]bool, len(b))
	var matched []byte
	for i, x := range a {
		for j := max(0, i-reach); j < min(len(b), i+reach+1); j++ {
			if !taken[j] && b[j] == x {
				taken[j], matched = true, append(matched, x)
				break
			}
		}
	}
	if len(matched) == 0 {
		return 0
	}
	count, misplaced := float64(len(matched)), 0
	for j, y := range b {
		if taken[j] {
			misplaced, matched = misplaced+kernel.Bit(matched[0] != y), matched[1:]
		}
	}
	return (count/float64(len(a)) + count/float64(len(b)) + (count-float64(misplaced/2))/count) / 3
}

func jaroWinkler(a, b []byte) float64 {
	const threshold, longestPrefix, weight = 0.7, 4, 0.1
	similarity, prefix := jaro(a, b), 0
	for similarity > threshold && prefix < min(len(a), len(b), longestPrefix) && a[prefix] == b[prefix] {
		prefix++
	}
	return similarity + float64(prefix)*weight*(1-similarity)
}

func hamming(r *row) (distance int64) {
	a, b := r.Bytes(0), r.Bytes(1)
	if len(a) != len(b) || len(a) == 0 {
		r.Failf("hamming needs strings of one length above 0, not %d and %d", len(a), len(b))
		return 0
	}
	for i := range a {
		distance += int64(kernel.Bit(a[i] != b[i]))
	}
	return distance
}

func jaccard(r *row) float64 {
	var sides [256]uint8
	for side := range 2 {
		if len(r.Bytes(side)) == 0 {
			r.Failf("jaccard needs strings that are not empty")
		}
		for _, b := range r.Bytes(side) {
			sides[b] |= 1 << side
		}
	}
	both, either := 0, 0
	for _, in := range sides {
		both, either = both+kernel.Bit(in == 3), either+kernel.Bit(in != 0)
	}
	return float64(both) / float64(either)
}
