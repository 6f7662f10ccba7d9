package json

import (
	"regexp"
	"strconv"

	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

// The kernels behind the table functions of these names. Each gives a list of its rows.
func init() {
	rows := vector.ListOf(vector.StructOf(
		vector.Field{Name: "key", Type: varchar}, vector.Field{Name: "value", Type: vector.JSON},
		vector.Field{Name: "type", Type: varchar}, vector.Field{Name: "atom", Type: vector.JSON},
		vector.Field{Name: "id", Type: vector.Uint64}, vector.Field{Name: "parent", Type: vector.Uint64},
		vector.Field{Name: "fullkey", Type: varchar}, vector.Field{Name: "path", Type: varchar},
	))
	for name, deep := range map[string]bool{"json_each": false, "json_tree": true} {
		registry.DefineKernel(name, fn(rows, anything, varchar).MayFail().Refined(func(s *registry.Signature) error {
			documents(s.Params[:1])
			return nil
		}).Runs(kernel.Lists(func(r *row, out *vector.Vector) { lister{r, out, deep}.list() })).Optional(1)...)
	}
}

// place is a value and where it stands in its document.
type place struct {
	value jsontext.Value
	// id counts the values and the objects' keys that begin before it.
	id            int64
	key, parent   vector.Value
	fullKey, path string
}

// lister appends the rows of one document.
type lister struct {
	*row
	out  *vector.Vector
	deep bool
}

func (l lister) list() {
	null := vector.Value{Null: true}
	root := place{value: document(l.row, 0), key: null, parent: null, fullKey: "$", path: "$"}
	if l.Has(1) {
		root = l.find(root)
	}
	switch {
	case root.value == "":
	case l.deep || !isContainer(root.value):
		l.add(root)
	default:
		root.eachItem(func(_ int, item place) bool {
			item.parent = null
			return l.add(item)
		})
	}
}

// find returns the place at the call's path, which has no value if there is none.
func (l lister) find(root place) place {
	steps, err := parsePath(l.Text(1))
	if l.Check(err) && steps.isPlural() {
		l.Failf("the path of %s cannot have a wildcard, as %.100q has", l.Call.Name, l.Text(1))
	}
	at := root
	for _, s := range steps {
		container := at
		if at = (place{}); s.index < 0 && container.value.IsArray() {
			s.index += container.value.Len()
		}
		container.eachItem(func(index int, item place) bool {
			if container.value.IsArray() && s.byIndex && index == s.index || container.value.IsObject() && s.byKey && item.key.Bytes == s.key {
				at = item
			}
			return at.value == ""
		})
	}
	at.key, at.parent, at.path = root.key, root.parent, at.fullKey
	return at
}

// add appends a row, and those below it if the listing is deep. It reports whether to go on.
func (l lister) add(p place) bool {
	text := vector.TextValue(string(p.value.AppendCompact(nil)))
	atom := text
	atom.Null = p.value == jsontext.Null || isContainer(p.value)
	l.out.AppendValue(vector.Value{Items: []vector.Value{
		p.key, text, vector.TextValue(typeName(p.value)), atom, {Int: p.id}, p.parent, vector.TextValue(p.fullKey), vector.TextValue(p.path),
	}})
	if !l.Keeps(l.out) {
		return false
	}
	return !l.deep || p.eachItem(func(_ int, item place) bool { return l.add(item) })
}

var plainKey = regexp.MustCompile(`^[A-Za-z_]\w*$`)

// eachItem visits an array's or object's items until visit returns false, and reports whether it never did.
func (p place) eachItem(visit func(index int, item place) bool) bool {
	if !isContainer(p.value) {
		return true
	}
	id, index := p.id+1, 0
	for key, value := range p.value.Items() {
		name := strconv.Itoa(index)
		step := "[" + name + "]"
		if key != "" {
			name, id = key.Text(), id+1
			if step = "." + name; !plainKey.MatchString(name) {
				step = `."` + name + `"`
			}
		}
		if !visit(index, place{value, id, vector.TextValue(name), vector.Value{Int: p.id}, p.fullKey + step, p.fullKey}) {
			return false
		}
		id, index = id+countValues(value), index+1
	}
	return true
}

func isContainer(v jsontext.Value) bool { return v.IsArray() || v.IsObject() }

// countValues counts v, and the keys and values within it.
func countValues(v jsontext.Value) int64 {
	count := int64(1)
	if isContainer(v) {
		for key, item := range v.Items() {
			count += int64(kernel.Bit(key != "")) + countValues(item)
		}
	}
	return count
}
