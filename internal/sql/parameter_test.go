package sql

import (
	"fmt"
	"strings"
	"testing"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

func TestInferredParameterTypes(t *testing.T) {
	for text, want := range map[string]string{
		"from t where id = ? and ? < ts":                         "[BIGINT TIMESTAMP_MS]",
		"from t where lower(name) = lower(?)":                    "[VARCHAR]",
		"from t where id in (?, ?)":                              "[BIGINT BIGINT]",
		"from t where ? in (id, 1)":                              "[BIGINT]",
		"from t where price between ? and ?":                     "[DECIMAL(9,2) DECIMAL(9,2)]",
		"from t where ? between id and 7":                        "[BIGINT]",
		"from t limit ? offset ?":                                "[BIGINT BIGINT]",
		"from t where tags[?] = ?":                               "[VARCHAR INTEGER]",
		"from t where l[?] = ?":                                  "[BIGINT INTEGER]",
		"from t where id = any(?)":                               "[BIGINT[]]",
		"from t where id <> all(?)":                              "[BIGINT[]]",
		"from t where id > any(?)":                               "[BIGINT[]]",
		"from t where id in ?":                                   "[BIGINT[]]",
		"from t where ? = any(l)":                                "[INTEGER]",
		"from t where ? in (select id from u)":                   "[BIGINT]",
		"from t where id in (select unnest(?))":                  "[BIGINT[]]",
		"from t where name like ? and ?":                         "[VARCHAR BOOLEAN]",
		"from t where $1 is null or id = $1":                     "[BIGINT]",
		"select $b, $a from t where id = $a":                     "[VARCHAR BIGINT]",
		"select $2::date":                                        "[VARCHAR DATE]",
		"select ?":                                               "[VARCHAR]",
		"select id + ?, coalesce(price, ?) from t":               "[BIGINT DECIMAL(9,2)]",
		"select case when ? then ? else id end from t":           "[BOOLEAN BIGINT]",
		"select date_trunc(?, ts), ts + interval (?) day from t": "[VARCHAR DOUBLE]",
		"select lag(id, ?) over (rows ? preceding) from t":       "[BIGINT BIGINT]",
		"select quantile_cont(id, ?) from t":                     "[DOUBLE]",
		"from range(?, ?)":                                       "[BIGINT BIGINT]",
		"from t at (version => ?)":                               "[BIGINT]",
		"values (1.5), (?)":                                      "[DECIMAL(2,1)]",
		"explain from t where id = ?":                            "[BIGINT]",
	} {
		if bound, err := bind(text); err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got := fmt.Sprint(bound.ParameterTypes); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func integer(n int64) vector.Value { return vector.IntValue(vector.Int64, n) }

func TestBoundValuesKeepTheDescribedSchema(t *testing.T) {
	const text = "select coalesce(price, $1), l[1] + $2, greatest(ts, $3), $4, case when id > 0 then $5 else tags['a'] end from t limit $2"
	want := fmt.Sprint(mustBind(t, text).Query.Fields())
	nothing := vector.NullValue(vector.Null)
	for _, values := range [][]vector.Value{
		{vector.DoubleValue(1.25), integer(1), vector.IntValue(vector.TimestampOf(vector.Nano, true), 5e6), vector.TextValue("a"), integer(2)},
		{vector.TextValue("1.25"), vector.TextValue("1"), vector.TextValue("2020-01-01"), nothing, vector.DoubleValue(2)},
		{nothing, nothing, nothing, nothing, nothing},
	} {
		if got := fmt.Sprint(mustBind(t, text, values...).Query.Fields()); got != want {
			t.Errorf("%v: got %s, want %s", values, got, want)
		}
	}
}

func TestBoundValuesPlanLikeLiterals(t *testing.T) {
	ids := vector.Value{Type: vector.ListOf(vector.Int32), Items: []vector.Value{vector.IntValue(vector.Int32, 4), vector.IntValue(vector.Int32, 2)}}
	for _, c := range []struct {
		text    string
		value   vector.Value
		literal string
	}{
		{"from t where id = any(?)", ids, "from t where id in (4, 2)"},
		{"from t where id in ?", ids, "from t where id in (4, 2)"},
		{"select tags[?] as v from t", vector.TextValue("k"), "select tags['k'] as v from t"},
		{"from t limit ?", vector.IntValue(vector.Int8, 3), "from t limit 3"},
		{"from t where id > ?", vector.DoubleValue(1.5), "from t where id > 1.5e0"},
		{"from t at (version => ?)", integer(3), "from t at (version => 3)"},
		{"select ? as v", integer(3000000000), "select 3000000000 as v"},
	} {
		got, want := plan.Format(mustBind(t, c.text, c.value).Query), plan.Format(mustBind(t, c.literal).Query)
		if got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", c.text, got, want)
		}
	}
}

func TestBadParameters(t *testing.T) {
	for want, values := range map[string][]vector.Value{
		"has 1 parameters, but 2 values": {integer(1), integer(2)},
		"seven":                          {vector.TextValue("seven")},
	} {
		if _, err := bind("from t where id = ?", values...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
