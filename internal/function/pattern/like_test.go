package pattern

import (
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"

	"flightd/internal/vector"
)

func TestLikeAgreesWithRegularExpressions(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	word := func(letters []rune, longest int) string {
		var s []rune
		for range random.IntN(longest) {
			s = append(s, letters[random.IntN(len(letters))])
		}
		return string(s)
	}
	for i := range 4000 {
		pattern, folds := word([]rune("aabé%%_")[:6+i%2], 8), i%3 == 0
		flags := map[bool]string{true: "(?i)"}[folds]
		want := regexp.MustCompile(flags + "^" + strings.NewReplacer("%", ".*", "_", ".").Replace(pattern) + "$")
		compiled, err := compileLike([]byte(pattern), nil, folds)
		if err != nil {
			t.Fatal(err)
		}
		for range 20 {
			s := word([]rune("aabbéÉ"), 2<<random.IntN(5))
			passed := compiled.test(vector.FromValues(vector.Text, vector.TextValue(s)), []int32{0}, []int32{0})
			if (passed == 1) != want.MatchString(s) {
				t.Fatalf("%q LIKE %q, folding %v: %d rows passed", s, pattern, folds, passed)
			}
		}
	}
}
