package json

import (
	"bytes"
	"encoding/json"

	"flightd/internal/fault"
	"flightd/internal/function/jsontext"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	registry.Define("to_json json_quote array_to_json row_to_json", fn(vector.JSON, anything).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		return appendArgument(r, dst, 0)
	})))
	registry.Define("json_array", fn(vector.JSON, anything).Repeating().RunsRaw(kernel.Strings(array)))
	registry.Define("json_object", fn(vector.JSON, anything).Repeating().Refined(objectSignature).RunsRaw(kernel.Strings(object)))
	registry.Define("json_merge_patch", ofDocuments(vector.JSON, 3).Repeating().RunsRaw(kernel.Strings(mergePatches)))
	registry.Define("json_contains", ofDocuments(vector.Bool, 2).Runs(kernel.Scalars(func(r *row) bool {
		return containsAnywhere(r, document(r, 0), document(r, 1))
	})))
	registry.Define("json_strip_nulls", ofDocuments(vector.JSON, 1).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		return stripNulls(dst, document(r, 0))
	})))
	registry.Define("json_pretty", ofDocuments(varchar, 1).Runs(kernel.Strings(pretty)))
}

func ofDocuments(result *vector.Type, count int) registry.Overload {
	return fn(result, []*vector.Type{anything, anything, anything}[:count]...).MayFail().Refined(func(s *registry.Signature) error {
		documents(s.Params)
		return nil
	})
}

func appendArgument(r *row, dst []byte, arg int) []byte {
	return jsontext.Append(dst, r.Value(arg), r.Env.Location())
}

func array(r *row, dst []byte) []byte {
	dst = append(dst, '[')
	for i := range r.Args {
		dst = append(appendArgument(r, dst, i), ',')
	}
	return jsontext.Close(dst, ']')
}

func objectSignature(s *registry.Signature) error {
	if len(s.Args)%2 != 0 {
		return fault.Invalidf("each key needs a value")
	}
	for i := 0; i < len(s.Args); i += 2 {
		_, known := s.Literal(i)
		s.Params[i], s.Fallible = varchar, s.Fallible || !known
	}
	return nil
}

func object(r *row, dst []byte) []byte {
	dst = append(dst, '{')
	for i := 0; i < len(r.Args); i += 2 {
		if r.IsNull(i) {
			r.Failf("json_object: a key cannot be NULL")
			break
		}
		dst = append(appendArgument(r, append(jsontext.AppendString(dst, r.Text(i)), ':'), i+1), ',')
	}
	return jsontext.Close(dst, '}')
}

// mergePatches follows RFC 7396. A NULL patch gives NULL, which the next replaces.
func mergePatches(r *row, dst []byte) []byte {
	var merged jsontext.Value
	for i := range r.Args {
		switch {
		case r.IsNull(i):
			merged = ""
		case !merged.IsObject():
			merged = document(r, i)
		default:
			merged = jsontext.Value(mergePatch(nil, merged, document(r, i)))
		}
	}
	if merged == "" {
		r.SetNull()
	}
	return merged.AppendCompact(dst)
}

func members(v jsontext.Value) map[string]jsontext.Value {
	all := map[string]jsontext.Value{}
	for key, item := range v.Items() {
		if key != "" && all[key.Text()] == "" {
			all[key.Text()] = item
		}
	}
	return all
}

func appendKey(dst []byte, key jsontext.Value) []byte {
	if key == "" {
		return dst
	}
	return append(key.AppendCompact(dst), ':')
}

func mergePatch(dst []byte, target, patch jsontext.Value) []byte {
	if !patch.IsObject() {
		return append(dst, patch...)
	}
	dst = append(dst, '{')
	old, changes := members(target), members(patch)
	for key, item := range target.Items() {
		if key != "" && changes[key.Text()] == "" {
			dst = append(append(appendKey(dst, key), item...), ',')
		}
	}
	for key, item := range patch.Items() {
		if item != jsontext.Null {
			dst = append(mergePatch(appendKey(dst, key), old[key.Text()], item), ',')
		}
	}
	return jsontext.Close(dst, '}')
}

func containsAnywhere(r *row, haystack, needle jsontext.Value) bool {
	return covers(r, haystack, needle) || anyItem(haystack, func(item jsontext.Value) bool { return containsAnywhere(r, item, needle) })
}

func anyItem(v jsontext.Value, test func(jsontext.Value) bool) bool {
	for _, item := range v.Items() {
		if test(item) {
			return true
		}
	}
	return false
}

// covers reports whether whole has at least what part has.
func covers(r *row, whole, part jsontext.Value) bool {
	if !part.IsObject() && !part.IsArray() {
		return whole != "" && typeName(whole) == typeName(part) && whole.Text() == part.Text()
	}
	for key, wanted := range part.Items() {
		if r.Canceled() || key != "" && !covers(r, whole.Member(key.Text()), wanted) ||
			key == "" && !anyItem(whole, func(item jsontext.Value) bool { return covers(r, item, wanted) }) {
			return false
		}
	}
	return whole != "" && whole[0] == part[0]
}

func stripNulls(dst []byte, v jsontext.Value) []byte {
	if !v.IsObject() && !v.IsArray() {
		return v.AppendCompact(dst)
	}
	dst = append(dst, v[0])
	for key, item := range v.Items() {
		if key == "" || item != jsontext.Null {
			dst = append(stripNulls(appendKey(dst, key), item), ',')
		}
	}
	return jsontext.Close(dst, v[len(v)-1])
}

func pretty(r *row, dst []byte) []byte {
	const indent = "    "
	v, indented := document(r, 0), bytes.NewBuffer(dst)
	if !r.Fits(countIndents(v, 0), len(indent)) {
		return dst
	}
	if err := json.Indent(indented, v.AppendCompact(nil), "", indent); err != nil {
		r.Failf("json_pretty of %s: %v", kernel.Show(r.Value(0)), err)
	}
	return indented.Bytes()
}

// countIndents sums the depths of v's values, until that passes every limit.
func countIndents(v jsontext.Value, depth int64) int64 {
	count := depth
	if isContainer(v) {
		for _, item := range v.Items() {
			if count += countIndents(item, depth+1); count > kernel.MaxBytes {
				break
			}
		}
	}
	return count
}
