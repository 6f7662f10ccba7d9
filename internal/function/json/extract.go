// Package json holds the functions that read and build JSON.
package json

import (
	"strconv"
	"strings"

	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// Short names for the definitions of this package.
var (
	fn       = registry.Fn
	varchar  = vector.Text
	anything = registry.Any
)

type row = kernel.Row

// reading is a function of the value that a path leads to.
type reading struct {
	result *vector.Type
	// read appends one row to out.
	read func(found jsontext.Value, out *vector.Vector, scratch *[]byte)
	// ofMissing is set if read is also called where the path leads nowhere.
	ofMissing bool
}

func init() {
	reading{result: vector.JSON, read: readCompact}.define("json_extract json_extract_path ->", 0)
	reading{result: varchar, read: readText}.define("json_extract_string json_extract_path_text ->>", 0)
	reading{result: varchar, read: readScalar}.define("json_value", 0)
	reading{result: vector.Bool, ofMissing: true, read: boxed(func(v jsontext.Value) vector.Value { return vector.BoolValue(v != "") })}.define("json_exists", 0)
	reading{result: varchar, read: boxed(func(v jsontext.Value) vector.Value { return vector.TextValue(typeName(v)) })}.define("json_type", 1)
	reading{result: vector.ListOf(varchar), read: boxed(keys)}.define("json_keys", 1)
	reading{result: vector.Uint64, read: boxed(func(v jsontext.Value) vector.Value {
		return vector.IntValue(vector.Uint64, int64(v.Len()*kernel.Bit(v.IsArray())))
	})}.define("json_array_length", 1)

	registry.Define("json", fn(nil, anything).Means(registry.Macro(func(b *registry.Builder, args []plan.Expr) plan.Expr {
		return b.Call("json_extract", args[0], registry.Text("$"))
	})))
	registry.Define("array_extract struct_extract", fn(nil, vector.JSON, anything).Means(func(args []plan.Expr) (plan.Expr, error) {
		return registry.Bind("json_extract", args...)
	}))
	registry.Define("json_valid", fn(vector.Bool, varchar).Runs(kernel.Scalars(func(r *row) bool {
		_, err := jsontext.Parse(r.Text(0))
		return err == nil
	})))
}

func (f reading) define(names string, optional int) {
	overload := fn(f.result, anything, varchar).MayFail().Refined(f.signature).Runs(f.prepare)
	registry.Define(names, overload.Optional(optional)...)
	for _, t := range []*vector.Type{vector.Int64, vector.ListOf(varchar)} {
		overload.Params = []*vector.Type{anything, t}
		registry.Define(names, overload)
	}
}

// documents lets text stand for JSON, since the kernels check it anyway.
func documents(params []*vector.Type) {
	for i, t := range params {
		if t.Kind == vector.KindNull {
			params[i] = varchar
		} else if t.Kind != vector.KindText {
			params[i] = vector.JSON
		}
	}
}

func (f reading) signature(s *registry.Signature) error {
	documents(s.Params[:1])
	text, _ := s.Literal(1)
	p, err := parsePath(text.Bytes)
	if p.isPlural() || len(s.Args) > 1 && s.Params[1].Kind == vector.KindList {
		s.Result = vector.ListOf(f.result)
	}
	return err
}

func document(r *row, arg int) jsontext.Value {
	v, err := jsontext.Parse(r.Text(arg))
	r.Check(err)
	return v
}

func (f reading) prepare(site *kernel.Site) (kernel.Func, error) {
	reader := &reader{reading: f}
	if !site.Call.Result.Equal(f.result) {
		return kernel.Lists(reader.many)(site)
	}
	return kernel.Appending(reader.one)(site)
}

// reader is a reading at work in one lane.
type reader struct {
	reading
	last    kernel.Parsed[path]
	scratch []byte
}

func (e *reader) emit(found jsontext.Value, out *vector.Vector) {
	if found == "" && !e.ofMissing {
		out.AppendNulls(1)
	} else {
		e.read(found, out, &e.scratch)
	}
}

func (e *reader) follow(r *row, v jsontext.Value, text []byte) jsontext.Value {
	p, err := e.last.Get(text, parsePath)
	if r.Check(err) && p.isPlural() {
		r.Failf("a JSON path with a wildcard, such as %.100q, must be a single literal", text)
	}
	return p.find(v)
}

func (e *reader) one(r *row, out *vector.Vector) {
	v := document(r, 0)
	if r.Has(1) && r.Type(1).IsInteger() {
		v = v.Element(int(r.Int(1)))
	} else if r.Has(1) {
		v = e.follow(r, v, r.Bytes(1))
	}
	e.emit(v, out)
}

func (e *reader) many(r *row, out *vector.Vector) {
	v := document(r, 0)
	if r.Type(1).Kind == vector.KindList {
		span, paths := r.Span(1)
		for i := int(span.Offset); i < int(span.End()); i++ {
			if paths[0].IsNull(i) {
				r.Failf("a JSON path in a list cannot be NULL")
				return
			}
			e.emit(e.follow(r, v, paths[0].Bytes(i)), out)
		}
		return
	}
	p, err := e.last.Get(r.Bytes(1), parsePath)
	found, ok := p.findAll(v)
	if r.Check(err) && !ok {
		r.Check(kernel.TooLarge(r.Call.Name))
	}
	for _, item := range found {
		e.emit(item, out)
	}
}

func readCompact(v jsontext.Value, out *vector.Vector, scratch *[]byte) {
	*scratch = v.AppendCompact((*scratch)[:0])
	out.AppendBytes(*scratch)
}

func readText(v jsontext.Value, out *vector.Vector, scratch *[]byte) {
	switch {
	case v == jsontext.Null:
		out.AppendNulls(1)
	case v.IsString():
		*scratch = append((*scratch)[:0], v.Text()...)
		out.AppendBytes(*scratch)
	default:
		readCompact(v, out, scratch)
	}
}

func readScalar(v jsontext.Value, out *vector.Vector, scratch *[]byte) {
	if v == jsontext.Null || v.IsArray() || v.IsObject() {
		out.AppendNulls(1)
	} else {
		readCompact(v, out, scratch)
	}
}

func boxed(read func(jsontext.Value) vector.Value) func(jsontext.Value, *vector.Vector, *[]byte) {
	return func(v jsontext.Value, out *vector.Vector, _ *[]byte) { out.AppendValue(read(v)) }
}

func keys(v jsontext.Value) (list vector.Value) {
	for key := range v.Items() {
		if key != "" {
			list.Items = append(list.Items, vector.TextValue(key.Text()))
		}
	}
	return list
}

func typeName(v jsontext.Value) string {
	switch {
	case v.IsObject():
		return "OBJECT"
	case v.IsArray():
		return "ARRAY"
	case v.IsString():
		return "VARCHAR"
	case v == jsontext.Null:
		return "NULL"
	case v == "true" || v == "false":
		return "BOOLEAN"
	}
	if _, err := strconv.ParseUint(string(v), 10, 64); err == nil {
		return "UBIGINT"
	}
	if _, err := strconv.ParseInt(string(v), 10, 64); err == nil && strings.HasPrefix(string(v), "-") {
		return "BIGINT"
	}
	return "DOUBLE"
}
