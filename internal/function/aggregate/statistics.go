package aggregate

import (
	"math"

	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// moments are the count, the mean, and the sums of the powers of the
// differences from the mean. Unlike raw sums of powers they do not cancel.
type moments struct{ n, mean, m2, m3, m4 float64 }

// merge uses the pairwise formulas of Chan and of Pébay.
func (a *moments) merge(b *moments) {
	if a.n == 0 || b.n == 0 {
		if b.n > 0 {
			*a = *b
		}
		return
	}
	n, delta := a.n+b.n, b.mean-a.mean
	step := delta / n
	cross := delta * step * a.n * b.n
	a.m4 += b.m4 + cross*step*step*(a.n*a.n-a.n*b.n+b.n*b.n) + 6*step*step*(a.n*a.n*b.m2+b.n*b.n*a.m2) + 4*step*(a.n*b.m3-b.n*a.m3)
	a.m3 += b.m3 + cross*step*(a.n-b.n) + 3*step*(a.n*b.m2-b.n*a.m2)
	a.m2 += b.m2 + cross
	a.n, a.mean = n, a.mean+step*b.n
}

// pairMoments are the second moments of a dependent y and an independent x.
type pairMoments struct{ n, meanX, meanY, xx, yy, xy float64 }

func (a *pairMoments) merge(b *pairMoments) {
	if b.n == 0 {
		return
	}
	n, dx, dy := a.n+b.n, b.meanX-a.meanX, b.meanY-a.meanY
	share := b.n / n
	weight := a.n * share
	*a = pairMoments{
		n, a.meanX + dx*share, a.meanY + dy*share,
		a.xx + b.xx + dx*dx*weight, a.yy + b.yy + dy*dy*weight, a.xy + b.xy + dx*dy*weight,
	}
}

func init() {
	defineMoment("var_samp variance", func(m *moments) (float64, bool) { return m.m2 / (m.n - 1), m.n > 1 })
	defineMoment("var_pop", func(m *moments) (float64, bool) { return m.m2 / m.n, m.n > 0 })
	defineMoment("stddev_samp stddev", func(m *moments) (float64, bool) { return math.Sqrt(m.m2 / (m.n - 1)), m.n > 1 })
	defineMoment("stddev_pop", func(m *moments) (float64, bool) { return math.Sqrt(m.m2 / m.n), m.n > 0 })
	defineMoment("sem", func(m *moments) (float64, bool) { return math.Sqrt(m.m2 / m.n / m.n), m.n > 0 })
	defineMoment("skewness", func(m *moments) (float64, bool) {
		return math.Sqrt(m.n*(m.n-1)) / (m.n - 2) * (m.m3 / m.n) / math.Pow(m.m2/m.n, 1.5), m.n > 2 && m.m2 != 0
	})
	defineMoment("kurtosis", func(m *moments) (float64, bool) {
		return (m.n - 1) * ((m.n+1)*m.n*m.m4/(m.m2*m.m2) - 3*(m.n-1)) / ((m.n - 2) * (m.n - 3)), m.n > 3 && m.m2 != 0
	})
	defineMoment("kurtosis_pop", func(m *moments) (float64, bool) { return m.n*m.m4/(m.m2*m.m2) - 3, m.n > 1 && m.m2 != 0 })

	definePair("covar_samp", func(m *pairMoments) (float64, bool) { return m.xy / (m.n - 1), m.n > 1 })
	definePair("covar_pop", func(m *pairMoments) (float64, bool) { return m.xy / m.n, m.n > 0 })
	definePair("corr", func(m *pairMoments) (float64, bool) { return m.xy / math.Sqrt(m.xx*m.yy), m.n > 0 })
	definePair("regr_avgx", func(m *pairMoments) (float64, bool) { return m.meanX, m.n > 0 })
	definePair("regr_avgy", func(m *pairMoments) (float64, bool) { return m.meanY, m.n > 0 })
	definePair("regr_sxx", func(m *pairMoments) (float64, bool) { return m.xx, m.n > 0 })
	definePair("regr_syy", func(m *pairMoments) (float64, bool) { return m.yy, m.n > 0 })
	definePair("regr_sxy", func(m *pairMoments) (float64, bool) { return m.xy, m.n > 0 })
	definePair("regr_slope", func(m *pairMoments) (float64, bool) { return m.xy / m.xx, m.n > 0 })
	definePair("regr_intercept", func(m *pairMoments) (float64, bool) { return m.meanY - m.xy/m.xx*m.meanX, m.xx != 0 })
	definePair("regr_r2", func(m *pairMoments) (float64, bool) {
		if m.yy == 0 {
			return 1, m.xx != 0
		}
		return m.xy * m.xy / (m.xx * m.yy), m.xx != 0
	})
	define("regr_count", definition{counts: true, bind: doubles(2, vector.Int64), states: pairStates(func(m *pairMoments) (vector.Value, error) {
		return vector.IntValue(vector.Int64, int64(m.n)), nil
	})})
}

// orNull turns a statistic and whether it is defined into a DOUBLE.
func orNull[S any](statistic func(*S) (float64, bool)) func(*S) (vector.Value, error) {
	return func(state *S) (vector.Value, error) {
		f, defined := statistic(state)
		return vector.Value{Type: vector.Float64, Float: f, Null: !defined}, nil
	}
}

func defineMoment(names string, statistic func(*moments) (float64, bool)) {
	define(names, definition{bind: doubles(1, vector.Float64), states: func(_ plan.Measure, account *memory.Account) States {
		return &folded[moments]{
			fixed: fixed[moments]{account: account, merge: (*moments).merge},
			arity: 1, result: vector.Float64, finish: orNull(statistic),
			one: func(x, _ *vector.Vector, row int) moments { return moments{n: 1, mean: doubleAt(x, row)} },
		}
	}})
}

func definePair(name string, statistic func(*pairMoments) (float64, bool)) {
	define(name, definition{bind: doubles(2, vector.Float64), states: pairStates(orNull(statistic))})
}

func pairStates(finish func(*pairMoments) (vector.Value, error)) func(plan.Measure, *memory.Account) States {
	return func(m plan.Measure, account *memory.Account) States {
		return &folded[pairMoments]{
			fixed: fixed[pairMoments]{account: account, merge: (*pairMoments).merge},
			arity: 2, result: m.Column.Type(), finish: finish,
			one: func(y, x *vector.Vector, row int) pairMoments {
				return pairMoments{n: 1, meanX: doubleAt(x, row), meanY: doubleAt(y, row)}
			},
		}
	}
}
