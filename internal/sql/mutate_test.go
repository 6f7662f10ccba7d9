package sql

import (
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"flightd/internal/testenv"
)

// TestSplicedQueries moves runs of tokens between queries, which reaches the
// binder far more often than changing bytes does.
func TestSplicedQueries(t *testing.T) {
	token := regexp.MustCompile(`'[^']*'|[\w$]+|[:<>=-]+|\S`)
	var seeds [][]string
	for _, text := range fuzzSeeds {
		mustBind(t, text)
		seeds = append(seeds, token.FindAllString(text, -1))
	}
	rounds := 1_000
	if testenv.Full() {
		rounds = 30_000
	}
	random := rand.New(rand.NewPCG(1, 2))
	run := func(tokens []string, longest int) (int, int) {
		start := random.IntN(len(tokens))
		return start, min(len(tokens), start+random.IntN(longest))
	}
	for range rounds {
		target, donor := slices.Clone(seeds[random.IntN(len(seeds))]), seeds[random.IntN(len(seeds))]
		start, end := run(target, 4)
		from, to := run(donor, 7)
		checkSound(t, strings.Join(slices.Replace(target, start, end, donor[from:to]...), " "))
	}
}
