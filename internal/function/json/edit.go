package json

import (
	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// edit is a change at the end of a path. Without a value it removes.
type edit struct {
	creates, replaces bool
	value             jsontext.Value
}

func init() {
	for name, e := range map[string]edit{
		"json_set": {creates: true, replaces: true}, "json_insert": {creates: true}, "json_replace": {replaces: true},
	} {
		registry.Define(name, ofDocuments(vector.JSON, 3).Runs(kernel.With(e.prepare)))
	}
	registry.Define("json_remove", ofDocuments(vector.JSON, 2).Runs(kernel.With(edit{replaces: true}.prepare)))
}

func (e edit) prepare(last *kernel.Parsed[path]) kernel.Prepare {
	return kernel.Strings(func(r *row, dst []byte) []byte {
		p, err := last.Get(r.Bytes(1), parsePath)
		if r.Check(err) && (p.isPlural() || len(p) > jsontext.MaxDepth) {
			r.Failf("%s needs a path to one value, not %s", r.Call.Name, kernel.Show(r.Value(1)))
			return dst
		}
		if r.Has(2) {
			e.value = document(r, 2)
		}
		edited := e.apply(document(r, 0), p)
		if edited == "" {
			r.SetNull()
		}
		return edited.AppendCompact(dst)
	})
}

// apply returns what takes the place of v, which may be missing.
func (e edit) apply(v jsontext.Value, p path) jsontext.Value {
	switch {
	case v == "" && !e.creates:
		return v
	case len(p) == 0 && (v == "" || e.replaces):
		return e.value
	case len(p) == 0:
		return v
	case v == "" && p[0].byKey:
		v = "{}"
	}
	if v.IsObject() && p[0].byKey || v.IsArray() && (p[0].byIndex || p[0].pastEnd) {
		return e.applyToItem(v, p[0], p[1:])
	}
	return v
}

func (e edit) applyToItem(v jsontext.Value, s step, rest path) jsontext.Value {
	edited, index, found := []byte{v[0]}, s.index, false
	if index < 0 || s.pastEnd {
		index += v.Len()
	}
	for key, item := range v.Items() {
		if !found && (key == "" && index == 0 || key != "" && key.Text() == s.key) {
			item, found = e.apply(item, rest), true
		}
		if index--; item != "" {
			edited = append(append(appendKey(edited, key), item...), ',')
		}
	}
	if !found && (v.IsObject() || index == 0) {
		item := e.apply("", rest)
		if item != "" && v.IsObject() {
			edited = append(jsontext.AppendString(edited, s.key), ':')
		}
		edited = append(edited, item...)
	}
	return jsontext.Value(jsontext.Close(edited, v[len(v)-1]))
}
