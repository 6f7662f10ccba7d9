// Package inspect describes a table: its files, the sizes of its columns, the
// keys of its maps, and whether shredding those would pay.
//
// It learns everything through SQL, so it works alike in this process and on a
// server, and shows a user only what that user may read.
package inspect

import (
	"context"
	"fmt"
	"strings"

	"flightd/catalog"
	"flightd/internal/names"
	"flightd/internal/vector"
)

// Query runs SQL, and returns the whole of its small result.
type Query func(ctx context.Context, sql string) (fields []vector.Field, rows [][]vector.Value, err error)

// Options bound a report.
type Options struct {
	// Files and Keys are how many to list. Zero means all.
	Files, Keys int
	// Rows, unless zero, is how many of the first rows the keys are counted in.
	Rows int64
}

// Report describes a table or a view. A view has no files, and its columns no sizes.
type Report struct {
	Schema    string   `json:"schema"`
	Table     string   `json:"table"`
	IsView    bool     `json:"view"`
	Rows      int64    `json:"rows"`
	Bytes     int64    `json:"bytes"`
	FileCount int64    `json:"file_count"`
	Files     []File   `json:"files"`
	Columns   []Column `json:"columns"`
	Maps      []Map    `json:"maps"`
}

// File is one file of a table. Its rows include those that a table format has deleted.
type File struct {
	Path      string `json:"path"`
	Bytes     int64  `json:"bytes"`
	Rows      int64  `json:"rows"`
	RowGroups int64  `json:"row_groups"`
}

// Column is a column, summed over the files that hold it.
type Column struct {
	Name              string `json:"name"`
	Type              string `json:"type"`
	Bytes             int64  `json:"bytes"`
	UncompressedBytes int64  `json:"uncompressed_bytes"`
	Files             int64  `json:"files"`
	ShreddedFiles     int64  `json:"shredded_files"`
	Slots             int64  `json:"slots"` // the most in a file
}

// Table describes the table or view with a name as a person types it.
func Table(ctx context.Context, query Query, name string, options Options) (*Report, error) {
	r, err := find(ctx, query, name)
	if err != nil {
		return nil, err
	}
	table := Identifier(r.Schema, r.Table)
	fields, _, err := query(ctx, "select * from "+table+" limit 0")
	if err != nil {
		return nil, err
	}
	for _, field := range fields {
		r.Columns = append(r.Columns, Column{Name: field.Name, Type: field.Type.String()})
	}
	if r.Rows, err = count(ctx, query, table); err != nil {
		return nil, err
	}
	if !r.IsView {
		if err := r.readStorage(ctx, query, options.Files); err != nil {
			return nil, err
		}
	}
	for i, field := range fields {
		for path, t := range leaves([]string{field.Name}, field.Type) {
			m, err := Keys(ctx, query, table, path, t, options)
			if err != nil {
				return nil, fmt.Errorf("counting the keys of %s: %w", Identifier(path...), err)
			}
			if m != nil {
				m.judge(t, r.Columns[i], r.IsView)
				r.Maps = append(r.Maps, *m)
			}
		}
	}
	return r, nil
}

func find(ctx context.Context, query Query, text string) (*Report, error) {
	_, rows, err := query(ctx, "select table_schema, table_name, table_type from information_schema.tables")
	if err != nil {
		return nil, err
	}
	tables := names.Tables{DefaultSchema: catalog.DefaultSchema}
	isView := map[names.Table]bool{}
	for _, row := range rows {
		name := names.Table{Schema: row[0].Bytes, Table: row[1].Bytes}
		tables.All, isView[name] = append(tables.All, name), row[2].Bytes != "BASE TABLE"
	}
	name, err := tables.Require(text)
	return &Report{Schema: name.Schema, Table: name.Table, IsView: isView[name], Files: []File{}, Maps: []Map{}}, err
}

func (r *Report) readStorage(ctx context.Context, query Query, mostFiles int) error {
	arguments := "(" + literal(r.Schema) + ", " + literal(r.Table) + ")"
	_, files, err := query(ctx, "select file, bytes, row_count, row_groups, count(*) over (), sum(bytes) over () from table_files"+
		arguments+" with ordinality order by ordinality"+limit(int64(mostFiles)))
	if err != nil {
		return err
	}
	for _, row := range files {
		r.Files = append(r.Files, File{row[0].Bytes, row[1].Int, row[2].Int, row[3].Int})
		r.FileCount, r.Bytes = row[4].Int, row[5].Int
	}
	_, columns, err := query(ctx, "select column_name, column_type, bytes, uncompressed_bytes, files, shredded_files, slots from table_columns"+arguments)
	for _, row := range columns {
		for i := range r.Columns {
			if r.Columns[i].Name == row[0].Bytes {
				r.Columns[i] = Column{row[0].Bytes, row[1].Bytes, row[2].Int, row[3].Int, row[4].Int, row[5].Int, row[6].Int}
			}
		}
	}
	return err
}

func count(ctx context.Context, query Query, relation string) (int64, error) {
	_, rows, err := query(ctx, "select count(*) from "+relation)
	if err != nil {
		return 0, err
	}
	return rows[0][0].Int, nil
}

// Identifier spells a qualified name, or a column and its fields, for SQL.
func Identifier(parts ...string) string {
	quoted := make([]string, len(parts))
	for i, part := range parts {
		quoted[i] = `"` + strings.ReplaceAll(part, `"`, `""`) + `"`
	}
	return strings.Join(quoted, ".")
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

func limit(rows int64) string {
	if rows == 0 {
		return ""
	}
	return fmt.Sprint(" limit ", rows)
}
