package inspect

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"flightd/internal/shred"
	"flightd/internal/vector"
)

// probedValues is how many values of a text column must be JSON objects for it to count as a map.
const probedValues = 100

// Map describes a map, a list of keys and values, or text that holds JSON objects.
type Map struct {
	// Path is the column, and then the fields of structs that lead to the map.
	Path []string `json:"path"`
	// Rows is how many were looked at, and the rest describes those.
	Rows         int64 `json:"rows"`
	Entries      int64 `json:"entries"`
	DistinctKeys int64 `json:"distinct_keys"`
	Keys         []Key `json:"keys"` // the most frequent first
	// Pays tells whether shredding is advised, and Verdict why.
	Pays    bool   `json:"shredding_pays"`
	Verdict string `json:"verdict"`

	slotted []int64 // the counts of the keys that would get a slot of their own
}

// Key is a key, as text, and how many entries have it.
type Key struct {
	Key   string `json:"key"`
	Count int64  `json:"count"`
}

// leaves yields a column that is no struct, or else all such fields within it.
func leaves(path []string, t *vector.Type) iter.Seq2[[]string, *vector.Type] {
	return func(yield func([]string, *vector.Type) bool) {
		if t.Kind != vector.KindStruct {
			yield(path, t)
			return
		}
		for _, field := range t.Fields {
			for inner, t := range leaves(append(slices.Clip(path), field.Name), field.Type) {
				if !yield(inner, t) {
					return
				}
			}
		}
	}
}

// Keys counts the keys of the value of type t at a path in a table, which is
// spelled as SQL. It returns nil if the value is no map. The result has no verdict.
func Keys(ctx context.Context, query Query, table string, path []string, t *vector.Type, options Options) (*Map, error) {
	values := fmt.Sprintf("(select t.%s as m from %s as t%s)", Identifier(path...), table, limit(options.Rows))
	keys, err := keysOf(ctx, query, values, t)
	if keys == "" || err != nil {
		return nil, err
	}
	m := &Map{Path: path, Keys: []Key{}}
	if m.Rows, err = count(ctx, query, values); err != nil {
		return nil, err
	}
	var most int64
	if options.Keys > 0 {
		most = int64(max(options.Keys, shred.DefaultMaxColumns+1))
	}
	_, rows, err := query(ctx, fmt.Sprintf(`select k, n, count(*) over (), sum(n) over () from (
		select k, count(*) as n from (select %s as k from %s) where k is not null group by k) order by n desc, k%s`, keys, values, limit(most)))
	var repeated []int64
	for i, row := range rows {
		key := Key{row[0].String(), row[1].Int}
		if m.DistinctKeys, m.Entries = row[2].Int, row[3].Int; options.Keys == 0 || i < options.Keys {
			m.Keys = append(m.Keys, key)
		}
		if key.Count > 1 {
			repeated = append(repeated, key.Count)
		}
	}
	m.slotted = repeated[:shred.CountAlone(repeated, m.Rows, shred.DefaultMaxColumns)]
	return m, err
}

// keysOf returns the SQL that unnests the keys of the column m, or "" if it has none.
func keysOf(ctx context.Context, query Query, values string, t *vector.Type) (string, error) {
	switch {
	case t.Kind == vector.KindMap:
		return "unnest(map_keys(m))", nil
	case shred.MapType(t) == nil:
		return "", nil
	case t.Kind == vector.KindList:
		key, _, _ := shred.EntryFields(t.Element())
		return fmt.Sprintf("unnest(m).%s", Identifier(t.Element().Fields[key].Name)), nil
	}
	// UUIDs and variants reach a client as text too.
	const document = "case when json_valid(m::varchar) then m::varchar end"
	_, rows, err := query(ctx, fmt.Sprintf(`select count(*) filter (where kind = 'OBJECT'), count(*) filter (where kind = 'NULL'), count(*) from (
		select json_type(%s) as kind from %s where m is not null limit %d)`, document, values, probedValues))
	if err != nil || rows[0][0].Int == 0 || rows[0][0].Int+rows[0][1].Int < rows[0][2].Int {
		return "", err
	}
	return "unnest(json_keys(" + document + "))", nil
}
