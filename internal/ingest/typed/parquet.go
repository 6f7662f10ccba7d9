package typed

import (
	"context"

	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/memory"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// parquetRows is the size of a batch. Each is one run of the transform.
const parquetRows = 1 << 15

// parquetFile gives a chunk for each row group.
type parquetFile struct {
	origin  record.Origin
	cache   *reader.Cache
	account *memory.Account
	object  store.Object
	footer  *reader.Footer
	groups  []plan.StoredSize
	next    rowGroup
}

// SplitParquet returns the chunks of the file at a path, which goes by another name.
func SplitParquet(ctx context.Context, name, path string, cache *reader.Cache, options record.Options) (_ record.Splitter, err error) {
	f := &parquetFile{origin: record.Origin{Name: name, Unit: record.Row}, cache: cache, account: options.Memory}
	if f.object, err = store.File(ctx, path); err != nil {
		return nil, err
	}
	if f.footer, err = cache.Footer(ctx, f.object); err != nil {
		return nil, err
	}
	f.groups, f.next = f.footer.GroupSizes(), rowGroup{file: f}
	return f, nil
}

// Next implements record.Splitter. A file without rows has one chunk, for its schema.
func (f *parquetFile) Next(context.Context, int) (record.Chunk, error) {
	group := f.next
	if group.index >= max(1, len(f.groups)) {
		return nil, nil
	}
	if len(f.groups) > 0 {
		group.rows = f.groups[group.index].Rows
	}
	f.next.index, f.next.before = group.index+1, group.before+group.rows
	return &group, nil
}

type rowGroup struct {
	file         *parquetFile
	index        int
	rows, before int64
}

func (g *rowGroup) Size() int {
	return int(float64(g.file.object.Size) * float64(g.rows) / float64(max(1, g.file.footer.Rows)))
}

func (g *rowGroup) Fields() []vector.Field     { return g.file.footer.Fields }
func (g *rowGroup) Survey(records *infer.Node) { survey(g.Fields(), records) }
func (*rowGroup) Release()                     {}

func (g *rowGroup) Decode(ctx context.Context, into *record.Assembler) error {
	fields, before := g.Fields(), g.before
	positionOf := func(row int32) record.Position { return record.Position{Number: before + int64(row) + 1} }
	c, flaw, reason := newConverter(into, g.file.origin, fields)
	if flaw != 0 {
		return refuseFile(into, &record.Bad{Origin: g.file.origin, Position: positionOf(0), Flaw: flaw, Reason: reason})
	}
	if g.rows == 0 {
		return nil
	}
	request := scan.Request{BatchRows: parquetRows, Memory: g.file.account}
	for _, r := range c.routes {
		if r.column < 0 {
			continue
		}
		column := scan.Column{Field: r.column, Type: fields[r.column].Type}
		if need := into.Need.Field(into.Fields[r.field].Name); r.cast == nil && !need.Whole {
			column.Subfields = need.Paths(column.Type)
		}
		request.Columns = append(request.Columns, column)
	}
	request.Emitted = len(request.Columns)
	columns, task := make([]*vector.Vector, len(fields)), &reader.Task{Object: g.file.object, RowGroups: []int{g.index}}
	return g.file.cache.ReadAll(ctx, fields, task, request, func(batch *vector.Batch) error {
		for i, column := range request.Columns {
			columns[column.Field] = batch.Columns[i]
		}
		defer func() { before += int64(batch.Len) }()
		return c.emit(columns, batch.Len, positionOf)
	})
}
