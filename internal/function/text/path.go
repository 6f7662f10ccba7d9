package text

import (
	"strings"

	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/vector"
)

func init() {
	registry.Define("parse_filename", fn(varchar, varchar, vector.Bool, varchar).Runs(kernel.Strings(fileName)).Optional(2)...)
	registry.Define("parse_dirpath", fn(varchar, varchar, varchar).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		path := r.Text(0)
		at := strings.LastIndexAny(path, separators(r, 1))
		return append(dst, path[:max(at, kernel.Bit(at == 0 && len(path) == 1))]...)
	})).Optional(1)...)
	registry.Define("parse_dirname", fn(varchar, varchar, varchar).Runs(kernel.Strings(func(r *row, dst []byte) []byte {
		at := strings.IndexAny(r.Text(0), separators(r, 1))
		return append(dst, r.Text(0)[:max(at, kernel.Bit(at == 0))]...)
	})).Optional(1)...)
	registry.Define("parse_path", fn(vector.ListOf(varchar), varchar, varchar).Runs(kernel.Lists(pathParts)).Optional(1)...)
}

// separators returns those that an optional argument names, and else both slashes.
func separators(r *row, arg int) string {
	if r.Has(arg) {
		switch r.Text(arg) {
		case "forward_slash", "system":
			return "/"
		case "backslash":
			return `\`
		}
	}
	return `/\`
}

func fileName(r *row, dst []byte) []byte {
	name := r.Text(0)[strings.LastIndexAny(r.Text(0), separators(r, 2))+1:]
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && r.Has(1) && r.Int(1) != 0 {
		name = name[:dot]
	}
	return append(dst, name...)
}

func pathParts(r *row, parts *vector.Vector) {
	between := separators(r, 1)
	if strings.IndexAny(r.Text(0), between) == 0 {
		parts.AppendBytes(r.Bytes(0)[:1])
	}
	for part := range strings.FieldsFuncSeq(r.Text(0), func(c rune) bool { return strings.ContainsRune(between, c) }) {
		parts.AppendBytes([]byte(part))
	}
}
