package reader

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	arrowmemory "github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
	"flightd/internal/vector/arrowconv"
)

func field(name string, t *vector.Type) vector.Field { return vector.Field{Name: name, Type: t} }

// fileOf writes rows that are given as JSON.
func fileOf(t *testing.T, schema *arrow.Schema, rows string) *Task {
	t.Helper()
	record, _, err := array.RecordFromJSON(arrowmemory.DefaultAllocator, schema, strings.NewReader(rows))
	if err != nil {
		t.Fatal(err)
	}
	return local(writeRecord(t, record, pqarrow.DefaultWriterProps()))
}

func schemaOf(fields ...vector.Field) *arrow.Schema { return arrowconv.Schema(fields) }

func assertText(t *testing.T, rows [][]vector.Value, want string) {
	t.Helper()
	if got := fmt.Sprint(rows); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestFieldsMatchByNameAtEveryDepth(t *testing.T) {
	older := fileOf(t, schemaOf(field("M", vector.MapOf(vector.Int16, vector.StructOf(field("X", vector.Int8), field("gone", vector.Text)))), field("ID", vector.Int32)),
		`[{"ID": 1, "M": [{"key": 7, "value": {"X": -3, "gone": "g"}}, {"key": 8, "value": null}]}, {"ID": 2}]`)
	bare := fileOf(t, schemaOf(field("id", vector.Uint32)), `[{"id": 4000000000}]`)
	fields := []vector.Field{field("id", vector.Int64), field("m", vector.MapOf(vector.Int64, vector.StructOf(field("y", vector.Text), field("x", vector.Float64))))}
	at := func(k int, rest ...plan.Step) scan.Column {
		return scan.Column{Field: 1, Path: append(plan.Path{{Kind: plan.KeyStep, Key: bigint(k)}}, rest...)}
	}
	q := selecting(fields, scan.Column{Field: 0}, scan.Column{Field: 1}, at(7, member("x")), at(7, member("y")), at(1<<16+7)).from(older, bare)
	assertText(t, q.rows(t), "[[1 {7={'y': NULL, 'x': -3.0}, 8=NULL} -3.0 NULL NULL] [2 NULL NULL NULL NULL] [4000000000 NULL NULL NULL NULL]]")

	// A struct of which only a missing field is wanted is still NULL or not.
	onlyY := scan.Column{Field: 1, Subfields: []plan.Path{{{Kind: plan.EveryStep}, member("y")}}}
	assertText(t, selecting(fields, onlyY).from(older).rows(t), "[[{7={'y': NULL, 'x': NULL}, 8=NULL}] [NULL]]")
}

func TestFieldsThatDifferOnlyInCaseStayApart(t *testing.T) {
	file := fileOf(t, schemaOf(field("A", vector.Int64)), `[{"A": 1}]`)
	assertText(t, selectingAll([]vector.Field{field("a", vector.Int64), field("A", vector.Int64)}).from(file).rows(t), "[[NULL 1]]")
}

func TestMapping(t *testing.T) {
	withID := func(name string, t arrow.DataType, id int) arrow.Field {
		return arrow.Field{Name: name, Type: t, Nullable: true, Metadata: arrow.NewMetadata([]string{"PARQUET:field_id"}, []string{fmt.Sprint(id)})}
	}
	long := arrow.PrimitiveTypes.Int64
	byID := fileOf(t, arrow.NewSchema([]arrow.Field{withID("b", long, 1), withID("a", long, 2), withID("old", arrow.StructOf(withID("was", long, 4)), 3)}, nil),
		`[{"b": 10, "a": 20, "old": {"was": 30}}]`)
	byName := fileOf(t, schemaOf(field("first", vector.Int64), field("b", vector.Int64)), `[{"first": 11, "b": 21}]`)
	byID.Mapping = []Mapping{
		{ID: 1, HasID: true, Aliases: []string{"first"}},
		{ID: 9, HasID: true, Default: bigint(-1)},
		{ID: 3, HasID: true, Children: []Mapping{{ID: 4, HasID: true}}},
		{Name: "b", Stored: vector.Int64, Convert: func(v *vector.Vector) (*vector.Vector, error) {
			return vector.FromValues(vector.Text, vector.TextValue("#"+v.Value(0).String())), nil
		}},
	}
	byName.Mapping = byID.Mapping
	fields := []vector.Field{field("a", vector.Int64), field("b", vector.Int64), field("s", vector.StructOf(field("is", vector.Int64))), field("t", vector.Text)}
	assertText(t, selectingAll(fields).from(byID, byName).rows(t), "[[10 -1 {'is': 30} #10] [11 21 NULL #21]]")
	assertText(t, selectingAll(fields).from(byID, byName).where(compare(1, "<", bigint(0))).rows(t), "[[10 -1 {'is': 30} #10]]")
}

func TestWidening(t *testing.T) {
	millis := &arrow.TimestampType{Unit: arrow.Millisecond}
	for _, c := range []struct {
		from       arrow.DataType
		json, want string
		to         *vector.Type
	}{
		{arrow.PrimitiveTypes.Int8, "-128", "-128", vector.Int64},
		{arrow.PrimitiveTypes.Uint64, `"18446744073709551615"`, "18446744073709551615.00", vector.DecimalOf(22, 2)},
		{arrow.PrimitiveTypes.Int32, "-7", "-7.000", vector.DecimalOf(13, 3)},
		{arrow.PrimitiveTypes.Int32, "-7", "-7", vector.Int8},
		{arrow.PrimitiveTypes.Float32, "0.5", "0.5", vector.Float64},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `"-1.25"`, "-1.2500", vector.DecimalOf(30, 4)},
		{&arrow.Decimal128Type{Precision: 5, Scale: 2}, `"-1.25"`, "-1.25", vector.Float64},
		{&arrow.Decimal256Type{Precision: 50, Scale: 1}, `"-2.5"`, "-2.5", vector.Float64},
		{arrow.FixedWidthTypes.Date32, `"1969-12-31"`, "1969-12-31 00:00:00", vector.Timestamp},
		{millis, "-1", "1969-12-31 23:59:59.999", vector.TimestampOf(vector.Nano, false)},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, "-1", "1969-12-31 23:59:59.999999", vector.Timestamp},
		{arrow.BinaryTypes.Binary, `"YWJj"`, "abc", vector.Text},
	} {
		file := fileOf(t, arrow.NewSchema([]arrow.Field{{Name: "x", Type: c.from}}, nil), `[{"x": `+c.json+`}]`)
		q := selectingAll([]vector.Field{field("x", c.to)}).from(file)
		rows := q.rows(t)
		assertText(t, rows, "[["+c.want+"]]")
		assertRows(t, q.where(compare(0, "=", rows[0][0])).rows(t), rows) // statistics widen alike
	}
}

func TestWhatDoesNotFitIsNamed(t *testing.T) {
	file := fileOf(t, schemaOf(field("x", vector.Int64)), `[{"x": 300}]`)
	for _, to := range []*vector.Type{vector.Text, vector.Int8, vector.ListOf(vector.Int64)} {
		_, err := selectingAll([]vector.Field{field("x", to)}).from(file).run(t)
		if err == nil || fault.KindOf(err) == fault.Internal || !strings.Contains(err.Error(), file.Object.Path+": column x") {
			t.Errorf("as %s: %v", to, err)
		}
	}
}

func TestWiden(t *testing.T) {
	for _, c := range [][3]*vector.Type{
		{vector.Int8, vector.Int64, vector.Int64},
		{vector.Uint8, vector.Uint32, vector.Uint32},
		{vector.Uint32, vector.Int8, vector.Int64},
		{vector.Uint64, vector.Int64, vector.DecimalOf(20, 0)},
		{vector.Int16, vector.Float32, vector.Float32},
		{vector.Int32, vector.Float32, vector.Float64},
		{vector.DecimalOf(9, 2), vector.DecimalOf(6, 5), vector.DecimalOf(12, 5)},
		{vector.DecimalOf(9, 2), vector.Float32, vector.Float64},
		{vector.Date, vector.Timestamp, vector.Timestamp},
		{vector.TimestampTZ, vector.TimestampOf(vector.Nano, false), vector.TimestampOf(vector.Nano, true)},
		{vector.Null, vector.Text, vector.Text},
		{vector.JSON, vector.Text, vector.Text},
		{vector.Text, vector.Blob, vector.Blob},
		{vector.Text, vector.Int64, nil},
		{vector.Bool, vector.Int8, nil},
	} {
		for _, pair := range [][2]*vector.Type{{c[0], c[1]}, {c[1], c[0]}} {
			if got, ok := Widen(pair[0], pair[1]); ok != (c[2] != nil) || ok && !got.Equal(c[2]) {
				t.Errorf("Widen(%s, %s) = %s, %t", pair[0], pair[1], got, ok)
			}
		}
	}
}

func TestPositionsAndDeletionsSurviveSkipping(t *testing.T) {
	splitFinely(t)
	tb := logs()
	file := tb.write(t, inSmallPages(parquet.WithPageIndexEnabled(true))...)
	deleted := []int64{0, 1700, 1701, 1701, 2000, 2001, 3999}
	fields := append(slices.Clone(tb.fields), field("position", vector.Int64), field("part", vector.Text))
	var want [][]vector.Value
	for i, row := range tb.rows {
		if i > 1650 && i/groupRows != 2 && i%2 == 1 && !slices.Contains(deleted, int64(i)) {
			want = append(want, []vector.Value{row[0], row[0], vector.TextValue("p"), row[2]})
		}
	}
	for _, task := range []*Task{local(file), remote(file)} {
		task.RowGroups, task.Constants = []int{0, 1, 3}, map[int]vector.Value{4: vector.TextValue("p")}
		task.Mapping, task.Filters = []Mapping{3: {Position: true}, 4: {}}, []scan.Filter{compare(4, "=", vector.TextValue("warn"))}
		task.Deleted = func(context.Context) ([]int64, error) { return deleted, nil }
		q := selecting(fields, scan.Column{Field: 0}, scan.Column{Field: 3}, scan.Column{Field: 4}, scan.Column{Field: 2}, tag("level"))
		q.Emitted, q.lanes = 4, 2
		assertRows(t, q.from(task).where(compare(0, ">", bigint(1650))).rows(t), want)
	}
}

func TestADefaultIsNullWhereItsStructIsMissing(t *testing.T) {
	x, z := vector.Field{Name: "x", Type: vector.Int64}, vector.Field{Name: "z", Type: vector.Int64}
	// listsOf has a NULL list, an empty one, one of NULL, and one of a struct.
	listsOf := func(element *vector.Type, fields ...vector.Value) table {
		list := vector.ListOf(element)
		return table{[]vector.Field{{Name: "l", Type: list}}, [][]vector.Value{
			{vector.NullValue(list)},
			{{Type: list}},
			{{Type: list, Items: []vector.Value{vector.NullValue(element)}}},
			{{Type: list, Items: []vector.Value{{Type: element, Items: fields}}}},
		}}
	}
	now := listsOf(vector.StructOf(x, z), bigint(1), bigint(9))
	task := local(listsOf(vector.StructOf(x), bigint(1)).write(t))
	task.Mapping = []Mapping{{Children: []Mapping{{Children: []Mapping{{}, {Default: bigint(9)}}}}}}
	q := selecting(now.fields, scan.Column{}, scan.Column{Path: plan.Path{{Kind: plan.IndexStep, Index: 1}, member("z")}}).from(task)
	assertRows(t, q.rows(t), q.expected(now.rows))
}
