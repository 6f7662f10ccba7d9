// Package metadata answers Flight SQL's questions about the server and its
// tables, in exactly the schemas that the protocol prescribes.
package metadata

import (
	"context"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight/flightsql/schema_ref"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"google.golang.org/protobuf/proto"

	"flightd/internal/vector"
)

// CatalogName is the name of the one catalog.
const CatalogName = "lake"

// Table names a table or a view.
type Table struct {
	Schema, Name string
	IsView       bool
}

// Lake is the part of the lake that one user may see.
type Lake interface {
	Schemas(ctx context.Context) ([]string, error)
	Tables(ctx context.Context) ([]Table, error)
	// Fields returns none for a table that cannot be read; a query tells the cause.
	Fields(ctx context.Context, table Table) ([]vector.Field, error)
	MayWrite() bool
}

// row holds a value for each field of a schema; nil is NULL.
type row = []any

// SchemaOf returns the schema of the answer to a command, or nil if the
// command does not ask for metadata.
func SchemaOf(command proto.Message) *arrow.Schema {
	switch command := command.(type) {
	case *pb.CommandGetCatalogs:
		return schema_ref.Catalogs
	case *pb.CommandGetDbSchemas:
		return schema_ref.DBSchemas
	case *pb.CommandGetTables:
		if command.GetIncludeSchema() {
			return schema_ref.TablesWithIncludedSchema
		}
		return schema_ref.Tables
	case *pb.CommandGetTableTypes:
		return schema_ref.TableTypes
	case *pb.CommandGetPrimaryKeys:
		return schema_ref.PrimaryKeys
	case *pb.CommandGetImportedKeys, *pb.CommandGetExportedKeys, *pb.CommandGetCrossReference:
		return schema_ref.ImportedExportedKeysAndCrossReference
	case *pb.CommandGetXdbcTypeInfo:
		return schema_ref.XdbcTypeInfo
	case *pb.CommandGetSqlInfo:
		return schema_ref.SqlInfo
	}
	return nil
}

// Answer returns the answer to a command that SchemaOf knows. A lake has no
// keys, so the answers about them are empty.
func Answer(ctx context.Context, lake Lake, command proto.Message) (arrow.RecordBatch, error) {
	var rows []row
	var err error
	switch command := command.(type) {
	case *pb.CommandGetCatalogs:
		rows = []row{{CatalogName}}
	case *pb.CommandGetDbSchemas:
		rows, err = schemaRows(ctx, lake, command)
	case *pb.CommandGetTables:
		rows, err = tableRows(ctx, lake, command)
	case *pb.CommandGetTableTypes:
		rows = []row{{typeTable}, {typeView}}
	case *pb.CommandGetXdbcTypeInfo:
		rows = typeRows(command.DataType)
	case *pb.CommandGetSqlInfo:
		rows = infoRows(command.GetInfo(), lake.MayWrite())
	}
	if err != nil {
		return nil, err
	}
	builder := array.NewRecordBuilder(memory.DefaultAllocator, SchemaOf(command))
	defer builder.Release()
	for _, values := range rows {
		for i, value := range values {
			appendValue(builder.Field(i), value)
		}
	}
	return builder.NewRecordBatch(), nil
}

// appendValue adds a value whose Go type matches the builder's Arrow type.
func appendValue(builder array.Builder, value any) {
	if union, ok := builder.(*array.DenseUnionBuilder); ok {
		member := infoMember(value)
		union.Append(member)
		builder = union.Child(int(member))
	}
	switch value := value.(type) {
	case string:
		appendAs(builder, value)
	case []byte:
		appendAs(builder, value)
	case bool:
		appendAs(builder, value)
	case int32:
		appendAs(builder, value)
	case uint32:
		appendAs(builder, value)
	case int64:
		appendAs(builder, value)
	case []string:
		appendList(builder, value)
	case []conversion:
		entries := builder.(*array.MapBuilder)
		entries.Append(true)
		for _, c := range value {
			appendAs(entries.KeyBuilder(), c.from)
			appendList(entries.ItemBuilder(), c.to)
		}
	default:
		builder.AppendNull()
	}
}

func appendAs[T any](builder array.Builder, value T) {
	builder.(interface{ Append(T) }).Append(value)
}

func appendList[T any](builder array.Builder, values []T) {
	list := builder.(*array.ListBuilder)
	list.Append(true)
	for _, value := range values {
		appendAs(list.ValueBuilder(), value)
	}
}
