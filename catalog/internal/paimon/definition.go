package paimon

import (
	"fmt"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// DataFolderOption names the folder, within the table's, that holds its data files.
const DataFolderOption = "data-file.path-directory"

// Definition describes a table without buckets or primary keys. A field's id is its position.
type Definition struct {
	fields     []vector.Field
	partitions []int
	options    map[string]string

	spelled   []any
	highestID int
}

// reservedNames are of Paimon's own columns. Java does not open a table that has one.
var reservedNames = []string{"_SEQUENCE_NUMBER", "_VALUE_KIND", "_LEVEL", "_ROW_ID", "rowkind"}

// Define checks that Paimon has the fields' types and allows their names. partitions
// are positions in fields, for which CanPartition holds.
func Define(fields []vector.Field, partitions []int, options map[string]string) (*Definition, error) {
	d := &Definition{fields: fields, partitions: partitions, options: options, highestID: len(fields) - 1}
	for id, field := range fields {
		if slices.Contains(reservedNames, field.Name) || strings.HasPrefix(field.Name, "_KEY_") {
			return nil, fault.Unsupportedf("a column named %q in a Paimon table, which reserves that name", field.Name)
		}
		spelled, err := d.spell(field.Type)
		if err != nil {
			return nil, fmt.Errorf("column %q: %w", field.Name, err)
		}
		d.spelled = append(d.spelled, object{"id": id, "name": field.Name, "type": spelled})
	}
	return d, nil
}

type object = map[string]any

var typeNames = map[vector.Kind]string{
	vector.KindBool: "BOOLEAN", vector.KindInt8: "TINYINT", vector.KindInt16: "SMALLINT", vector.KindInt32: "INT",
	vector.KindInt64: "BIGINT", vector.KindFloat32: "FLOAT", vector.KindFloat64: "DOUBLE",
	vector.KindText: "STRING", vector.KindBlob: "BYTES", vector.KindDate: "DATE",
}

// spell returns a type as a schema file has it, and numbers the fields of structs.
func (d *Definition) spell(t *vector.Type) (any, error) {
	parts := make([]any, len(t.Fields))
	for i, field := range t.Fields {
		var err error
		if parts[i], err = d.spell(field.Type); err != nil {
			return nil, err
		}
		if t.Kind == vector.KindStruct {
			d.highestID++
			parts[i] = object{"id": d.highestID, "name": field.Name, "type": parts[i]}
		}
	}
	switch {
	case t.Kind == vector.KindStruct:
		return object{"type": "ROW", "fields": parts}, nil
	case t.Kind == vector.KindList:
		return object{"type": "ARRAY", "element": parts[0]}, nil
	case t.Kind == vector.KindMap && !t.Key().IsNested():
		return object{"type": "MAP", "key": fmt.Sprint(parts[0], " NOT NULL"), "value": parts[1]}, nil
	case t.Kind == vector.KindDecimal:
		return fmt.Sprintf("DECIMAL(%d, %d)", t.Precision, t.Scale), nil
	case t.Kind == vector.KindTimestamp && t.Unit >= vector.Micro && t.Zoned:
		return fmt.Sprintf("TIMESTAMP(%d) WITH LOCAL TIME ZONE", t.Unit), nil
	case t.Kind == vector.KindTimestamp && t.Unit >= vector.Micro:
		return fmt.Sprintf("TIMESTAMP(%d)", t.Unit), nil
	case typeNames[t.Kind] != "":
		return typeNames[t.Kind], nil
	}
	return nil, fault.Unsupportedf("the type %s in a Paimon table", t)
}

func (d *Definition) schemaFile(millis int64) object {
	keys := []string{}
	for _, field := range d.partitions {
		keys = append(keys, d.fields[field].Name)
	}
	return object{
		"version": formatVersion, "id": 0, "fields": d.spelled, "highestFieldId": d.highestID,
		"partitionKeys": keys, "primaryKeys": []string{}, "options": d.options, "timeMillis": millis,
	}
}

// CanPartition reports whether all of Paimon's implementations name the folders
// of a type's values alike.
func CanPartition(t *vector.Type) bool {
	return t.IsInteger() || t.Unit == vector.Micro && t.Kind == vector.KindTimestamp ||
		slices.Contains([]vector.Kind{vector.KindBool, vector.KindText, vector.KindDate}, t.Kind)
}

// partitionValues picks the partition keys' values from the constants of a file.
func (d *Definition) partitionValues(constants []table.Constant) []vector.Value {
	values := make([]vector.Value, len(d.partitions))
	for i, field := range d.partitions {
		values[i], _ = (&table.Partition{Constants: constants}).Constant(field)
	}
	return values
}

// Folder returns where, from the table's top, the files of a partition lie.
func (d *Definition) Folder(constants []table.Constant) string {
	folder := d.options[DataFolderOption]
	for i, value := range d.partitionValues(constants) {
		folder = store.Join(folder, folderName(field{Field: d.fields[d.partitions[i]]}, value, d.options))
	}
	return store.Join(folder, "bucket-0")
}
