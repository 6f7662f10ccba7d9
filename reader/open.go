package reader

import (
	"context"
	"errors"
	"strconv"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"flightd/internal/fault"
	"flightd/internal/memory"
	"flightd/internal/names"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

// openLimit bounds the memory that the readers of one File hold at a time.
const openLimit = 8 << 30

// File is a Parquet file on disk, as it was when it was opened. It is safe for
// concurrent use, and needs no closing.
type File struct {
	pool   *memory.Pool
	cache  *Cache
	footer *Footer
}

// Open reads the footer of a Parquet file.
func Open(ctx context.Context, path string) (*File, error) {
	object, err := store.File(ctx, path)
	if err != nil {
		return nil, err
	}
	f := &File{pool: memory.NewPool(openLimit)}
	f.cache = NewCache(f.pool)
	if f.footer, err = f.cache.Footer(ctx, object); err != nil {
		return nil, err
	}
	return f, nil
}

// Schema describes the file's columns.
func (f *File) Schema() *arrow.Schema { return arrowconv.Schema(f.footer.Fields) }

// Rows returns the number of rows.
func (f *File) Rows() int64 { return f.footer.Rows }

// Path names a column, and then any parts within it: a field of a struct, a
// text or integer key of a map, a key of a variant, or a position in a list, from
// 1. A variant, or a part of one, comes as JSON text.
//
//	Path{"tags", "k8s.pod.name"}   tags['k8s.pod.name']
//	Path{"features", "7", "score"} features[7].score
type Path []string

// Read returns the values at the paths, or all the columns if there is no path,
// in the order of the file. Each result column is named as its path's last
// element. The caller must release the reader.
func (f *File) Read(ctx context.Context, paths ...Path) (array.RecordReader, error) {
	var columns []scan.Column
	var fields []vector.Field
	for _, path := range paths {
		column, err := resolve(f.footer.Fields, path)
		if err != nil {
			return nil, err
		}
		columns, fields = append(columns, column), append(fields, vector.Field{Name: path[len(path)-1], Type: column.Type})
	}
	if len(paths) == 0 {
		fields = f.footer.Fields
		for i, field := range fields {
			columns = append(columns, scan.Column{Field: i, Type: field.Type})
		}
	}
	return array.ReaderFromIter(arrowconv.Schema(fields), func(yield func(arrow.RecordBatch, error) bool) {
		if err := f.pack(ctx, columns, fields, yield); err != nil && !errors.Is(err, errReleased) {
			yield(nil, err)
		}
	}), nil
}

var errReleased = errors.New("the reader was released")

func (f *File) pack(ctx context.Context, columns []scan.Column, fields []vector.Field, yield func(arrow.RecordBatch, error) bool) (err error) {
	defer fault.Recover(&err)
	account := f.pool.NewAccount()
	defer account.Close()
	packer := arrowconv.NewPacker(fields, account)
	defer packer.Close()
	request := scan.Request{Columns: columns, Emitted: len(columns), Memory: account}
	return f.cache.ReadAll(ctx, f.footer.Fields, &Task{Object: f.footer.object}, request, func(batch *vector.Batch) error {
		if err := packer.Append(batch); err != nil {
			return err
		}
		if !yield(packer.Flush(), nil) {
			return errReleased
		}
		return nil
	})
}

func resolve(fields []vector.Field, path Path) (scan.Column, error) {
	if len(path) == 0 {
		return scan.Column{}, fault.Invalidf("an empty path names no column")
	}
	field, err := findField(fields, path[0])
	if err != nil {
		return scan.Column{}, err
	}
	column := scan.Column{Field: field, Type: fields[field].Type}
	for _, part := range path[1:] {
		step, t, err := stepInto(column.Type, part)
		if err != nil {
			return scan.Column{}, fault.Invalidf("%s%s: %w", fields[field].Name, column.Path, err)
		}
		column.Path, column.Type = append(column.Path, step), t
	}
	return column, nil
}

func findField(fields []vector.Field, name string) (int, error) {
	if at := vector.FindField(fields, name); at >= 0 {
		return at, nil
	}
	known := make([]string, len(fields))
	for i, field := range fields {
		known[i] = field.Name
	}
	return 0, fault.Invalidf("there is no field %q%s", name, names.Hint(name, known))
}

func stepInto(t *vector.Type, part string) (plan.Step, *vector.Type, error) {
	switch t.Kind {
	case vector.KindStruct:
		at, err := findField(t.Fields, part)
		if err != nil {
			return plan.Step{}, nil, err
		}
		return plan.Step{Kind: plan.FieldStep, Field: t.Fields[at].Name}, t.Fields[at].Type, nil
	case vector.KindMap:
		key, err := parseKey(t.Key(), part)
		return plan.Step{Kind: plan.KeyStep, Key: key}, t.Element(), err
	case vector.KindVariant:
		return plan.Step{Kind: plan.KeyStep, Key: vector.TextValue(part)}, t, nil
	case vector.KindList:
		index, err := strconv.ParseInt(part, 10, 64)
		if err != nil || index < 1 {
			return plan.Step{}, nil, fault.Invalidf("%q is not a position from 1", part)
		}
		return plan.Step{Kind: plan.IndexStep, Index: index}, t.Element(), nil
	}
	return plan.Step{}, nil, fault.Invalidf("%s has no part %q", t, part)
}

func parseKey(t *vector.Type, text string) (vector.Value, error) {
	switch {
	case t.Kind == vector.KindText || t.Kind == vector.KindBlob:
		return vector.Value{Type: t, Bytes: text}, nil
	case t.IsUnsigned():
		n, err := strconv.ParseUint(text, 10, 8*t.Width())
		return vector.IntValue(t, int64(n)), err
	case t.IsInteger():
		n, err := strconv.ParseInt(text, 10, 8*t.Width())
		return vector.IntValue(t, n), err
	}
	return vector.Value{}, fault.Unsupportedf("a path with a key of type %s", t)
}
