package producer

import (
	"slices"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/vector"
	"flightd/substrait/internal/consumer"
	"flightd/substrait/internal/flightdpb"
	"flightd/substrait/internal/subfields"
)

// What a table may tell beyond plan.Table.
type (
	hiding interface{ Hidden(field int) bool }
	// located says how the table was asked for: the files of Catalog.Files, or the
	// state given to Catalog.Relation.
	located interface {
		Origin() (uris []string, at plan.TimeTravel)
	}
)

// read gives the table's whole schema, for consumers that go by position, and
// emits the columns read. substrait-go would overlook a projection.
func (w *writer) read(n *plan.Read) written {
	byField := map[int][]plan.ReadColumn{}
	for _, column := range n.Columns {
		byField[column.Field] = append(byField[column.Field], column)
	}
	var schema []vector.Field
	var columns []*plan.Column
	extension := &subfields.Extension{}
	hides, _ := n.Table.(hiding)
	for i, field := range n.Table.Fields() {
		if byField[i] == nil && (hides == nil || !hides.Hidden(i)) {
			schema, columns = append(schema, field), append(columns, nil)
		}
		for _, column := range byField[i] {
			schema, columns = append(schema, field), append(columns, column.Column)
		}
		if declared := subfields.Declare(field, pooledPaths(byField[i])); declared != nil {
			extension.Columns = append(extension.Columns, declared)
		}
	}
	rel := &pb.ReadRel{Common: direct(), BaseSchema: w.types.Schema(schema)}
	w.locate(rel, n.Table)
	if len(extension.Columns) > 0 {
		rel.AdvancedExtension = w.enhancement(extension)
	}
	return w.emit(written{&pb.Rel{RelType: &pb.Rel_Read{Read: rel}}, rel.Common, columns}, n.Outputs())
}

// pooledPaths returns the paths that cover every reading of one field.
func pooledPaths(readings []plan.ReadColumn) []plan.Path {
	if len(readings) == 0 || slices.ContainsFunc(readings, func(c plan.ReadColumn) bool { return c.Subfields == nil }) {
		return nil
	}
	paths := []plan.Path{}
	for _, reading := range readings {
		paths = append(paths, reading.Subfields...)
	}
	return paths
}

func (w *writer) locate(rel *pb.ReadRel, table plan.Table) {
	if declared, ok := table.(*consumer.DeclaredTable); ok {
		rel.ReadType, rel.Common.Hint = declared.Source.GetReadType(), declared.Source.GetCommon().GetHint()
		return
	}
	var uris []string
	var at plan.TimeTravel
	if origin, ok := table.(located); ok {
		uris, at = origin.Origin()
	}
	if len(uris) > 0 {
		rel.ReadType = &pb.ReadRel_LocalFiles_{LocalFiles: localFiles(uris)}
		return
	}
	named := &pb.ReadRel_NamedTable{Names: table.Name()}
	switch {
	case at.Version != nil:
		named.AdvancedExtension = w.enhancement(&flightdpb.TimeTravel{At: &flightdpb.TimeTravel_Version{Version: *at.Version}})
	case at.Timestamp != nil && at.Timestamp.Type.Equal(vector.TimestampTZ):
		named.AdvancedExtension = w.enhancement(&flightdpb.TimeTravel{At: &flightdpb.TimeTravel_Timestamp{Timestamp: at.Timestamp.Int}})
	case at.Timestamp != nil:
		w.fail(fault.Unsupportedf("time travel to a %s in Substrait", at.Timestamp.Type))
	}
	rel.ReadType = &pb.ReadRel_NamedTable_{NamedTable: named}
}

func localFiles(uris []string) *pb.ReadRel_LocalFiles {
	files := &pb.ReadRel_LocalFiles{}
	for _, uri := range uris {
		files.Items = append(files.Items, &pb.ReadRel_LocalFiles_FileOrFiles{
			PathType:   &pb.ReadRel_LocalFiles_FileOrFiles_UriPathGlob{UriPathGlob: uri},
			FileFormat: &pb.ReadRel_LocalFiles_FileOrFiles_Parquet{Parquet: &pb.ReadRel_LocalFiles_FileOrFiles_ParquetReadOptions{}},
		})
	}
	return files
}

// source starts a read of rows that are not stored.
func (w *writer) source(columns []*plan.Column) (*pb.ReadRel, written) {
	schema := make([]vector.Field, len(columns))
	for i, column := range columns {
		schema[i] = vector.Field{Name: column.Name, Type: column.Type()}
	}
	rel := &pb.ReadRel{Common: direct(), BaseSchema: w.types.Schema(schema)}
	return rel, written{&pb.Rel{RelType: &pb.Rel_Read{Read: rel}}, rel.Common, columns}
}

func (w *writer) values(n *plan.Values) written {
	rel, result := w.source(n.Columns)
	table, s := &pb.ReadRel_VirtualTable{}, w.scope(nil)
	for _, row := range n.Rows {
		table.Expressions = append(table.Expressions, &pb.Expression_Nested_Struct{Fields: s.exprs(row)})
	}
	rel.ReadType = &pb.ReadRel_VirtualTable_{VirtualTable: table}
	return result
}

func (w *writer) extensionTable(detail proto.Message, columns []*plan.Column) written {
	rel, result := w.source(columns)
	rel.ReadType = &pb.ReadRel_ExtensionTable_{ExtensionTable: &pb.ReadRel_ExtensionTable{Detail: w.pack(detail)}}
	return result
}
