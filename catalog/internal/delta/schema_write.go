package delta

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"flightd/catalog/internal/fit"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/vector"
)

// standIns hold every value of the kinds that Delta lacks.
var standIns = map[vector.Kind]*vector.Type{
	vector.KindUint8: vector.Int16, vector.KindUint16: vector.Int32, vector.KindUint32: vector.Int64, vector.KindUint64: vector.DecimalOf(20, 0),
	vector.KindNull: vector.Text, vector.KindText: vector.Text, vector.KindUUID: vector.Text,
}

// storedType returns the type of a new column for values of a type.
func storedType(t *vector.Type) (*vector.Type, error) { return storedTypeAt(t, 1) }

func storedTypeAt(t *vector.Type, depth int) (*vector.Type, error) {
	switch {
	case standIns[t.Kind] != nil:
		return standIns[t.Kind], nil
	case t.Kind == vector.KindTimestamp:
		return vector.TimestampOf(vector.Micro, t.Zoned), nil
	case t.IsNumber() || t.Kind == vector.KindBool || t.Kind == vector.KindBlob || t.Kind == vector.KindDate:
		return t, nil
	case !t.IsNested():
		return nil, fault.Unsupportedf("the type %s in a Delta table; cast it to VARCHAR or JSON", t)
	case len(t.Fields) == 0:
		return nil, fault.Unsupportedf("a STRUCT without fields in a Delta table")
	case depth >= table.MaxNesting:
		return nil, fault.Errorf(fault.Exhausted, "types nest more than %d deep", table.MaxNesting)
	}
	fields := slices.Clone(t.Fields)
	if fields[0].Name == "" { // a tuple, whose fields get the names that they have in a result
		for i := range fields {
			fields[i].Name = "element" + strconv.Itoa(i+1)
		}
	}
	fields, err := fit.Widen(nil, fields, func(part *vector.Type) (*vector.Type, error) { return storedTypeAt(part, depth+1) })
	return &vector.Type{Kind: t.Kind, Fields: fields}, err
}

// object is a JSON object.
type object = map[string]any

// encodeSchema returns the schemaString of fields that start as those of an
// earlier one do, which may be empty. Comments and the like are kept.
func encodeSchema(fields []vector.Field, earlier string) string {
	var before any
	_ = json.Unmarshal([]byte(earlier), &before)                            // newSchema has read it
	text, _ := json.Marshal(encodeType(vector.StructOf(fields...), before)) // of maps, lists and text alone
	return string(text)
}

func encodeType(t *vector.Type, earlier any) any {
	before, _ := earlier.(object)
	switch {
	case before["type"] == "udt":
		return before
	case t.Kind == vector.KindDecimal:
		return fmt.Sprintf("decimal(%d,%d)", t.Precision, t.Scale)
	case t.Kind == vector.KindList:
		return object{"type": "array", "elementType": encodeType(t.Element(), before["elementType"]), "containsNull": true}
	case t.Kind == vector.KindMap:
		return object{
			"type": "map", "keyType": encodeType(t.Key(), before["keyType"]),
			"valueType": encodeType(t.Element(), before["valueType"]), "valueContainsNull": true,
		}
	case t.Kind == vector.KindStruct:
		known, _ := before["fields"].([]any)
		return object{"type": "struct", "fields": encodeFields(t.Fields, known)}
	}
	for name, primitive := range primitives {
		if primitive.Equal(t) {
			return name
		}
	}
	return nil // storedType returns no other
}

func encodeFields(fields []vector.Field, known []any) []object {
	encoded := make([]object, len(fields))
	for i, field := range fields {
		encoded[i] = object{"name": field.Name, "nullable": true, "metadata": object{}}
		if i < len(known) {
			before, _ := known[i].(object)
			maps.Copy(encoded[i], before)
		}
		encoded[i]["type"] = encodeType(field.Type, encoded[i]["type"])
	}
	return encoded
}

const timestampFeature = "timestampNtz"

// legacyFeatures are those that writer versions 2 to 6 each add.
var legacyFeatures = [featuresVersion][]string{
	2: {"appendOnly", "invariants"}, 3: {"checkConstraints"}, 4: {"changeDataFeed", "generatedColumns"}, 5: {"columnMapping"}, 6: {"identityColumns"},
}

// protocolFor returns the protocol that a table of the fields needs, which is
// the earlier one itself if that will do. It asks as little of readers as it can.
func protocolFor(fields []vector.Field, earlier *protocol) *protocol {
	if earlier == nil {
		earlier = &protocol{ReaderVersion: 1, WriterVersion: 2}
	}
	if !slices.ContainsFunc(fields, hasLocalTimestamp) || slices.Contains(earlier.WriterFeatures, timestampFeature) {
		return earlier
	}
	readers, writers := earlier.ReaderFeatures, earlier.WriterFeatures
	if earlier.WriterVersion < featuresVersion {
		writers = slices.Concat(legacyFeatures[:max(earlier.WriterVersion, 0)+1]...)
	}
	// Column mapping must be in both lists or in neither, and the table had it only if both versions did.
	if !earlier.mapsColumns() {
		writers = slices.DeleteFunc(slices.Clone(writers), func(feature string) bool { return feature == "columnMapping" })
	} else if earlier.ReaderVersion == 2 && slices.Contains(writers, "columnMapping") {
		readers = []string{"columnMapping"}
	}
	return &protocol{
		ReaderVersion: newestReaderVersion, ReaderFeatures: append(slices.Clip(readers), timestampFeature),
		WriterVersion: featuresVersion, WriterFeatures: append(slices.Clip(writers), timestampFeature),
	}
}

func hasLocalTimestamp(field vector.Field) bool {
	return field.Type.Kind == vector.KindTimestamp && !field.Type.Zoned || slices.ContainsFunc(field.Type.Fields, hasLocalTimestamp)
}
