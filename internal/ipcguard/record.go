package ipcguard

import (
	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"

	"flightd/internal/fault"
)

// Size measures records as they will be once decoded: a few bytes of nulls,
// views or dictionary codes can stand for any amount.
type Size struct {
	Rows   int
	Values int // counting each element of a list
	Bytes  int // of text and binary
}

// Tally validates records, and adds up their sizes.
type Tally struct {
	Size
	// Refusal is the error for a size past Most.
	Most    Size
	Refusal error
}

// Add counts a record. Once it has passed, arrowconv.VectorOf can take its columns.
func (t *Tally) Add(record arrow.RecordBatch) (err error) {
	defer func() {
		if cause := recover(); cause != nil { // as arrow-go meets some damage
			err = fault.Invalidf("the Arrow stream is damaged: %v", cause)
		}
	}()
	if err := t.count(&t.Rows, int(record.NumRows()), t.Most.Rows); err != nil {
		return err
	}
	for i, column := range record.Columns() {
		data, err := t.add(column.Data())
		if err != nil {
			return err
		}
		if err := array.ValidateFull(array.MakeFromData(data)); err != nil {
			return fault.Invalidf("the Arrow stream is damaged in column %q: %w", record.ColumnName(i), err)
		}
	}
	return nil
}

func (t *Tally) count(total *int, more, most int) error {
	if more < 0 || more > most-*total {
		return t.Refusal
	}
	*total += more
	return nil
}

// add also returns the data in a form that can be validated: arrow-go demands
// a buffer of the null type that its own IPC reader leaves out.
func (t *Tally) add(data arrow.ArrayData) (arrow.ArrayData, error) {
	if err := t.count(&t.Values, data.Len(), t.Most.Values); err != nil {
		return nil, err
	}
	switch data.DataType().ID() {
	case arrow.NULL:
		return array.NewNull(data.Len()).Data(), nil
	case arrow.LIST_VIEW, arrow.LARGE_LIST_VIEW:
		return nil, fault.Unsupportedf("the Arrow type %s", data.DataType())
	case arrow.DICTIONARY:
		return data, t.addDictionary(array.NewDictionaryData(data))
	case arrow.STRING_VIEW, arrow.BINARY_VIEW:
		views := array.MakeFromData(data)
		return data, t.addBytes(views, views, func(row int) int { return row })
	case arrow.STRING, arrow.LARGE_STRING, arrow.BINARY, arrow.LARGE_BINARY, arrow.FIXED_SIZE_BINARY:
		if contents := data.Buffers()[len(data.Buffers())-1]; contents != nil {
			return data, t.count(&t.Bytes, contents.Len(), t.Most.Bytes)
		}
	default:
	}
	children := make([]arrow.ArrayData, len(data.Children()))
	for i, child := range data.Children() {
		var err error
		if children[i], err = t.add(child); err != nil {
			return nil, err
		}
	}
	return array.NewData(data.DataType(), data.Len(), data.Buffers(), children, data.NullN(), data.Offset()), nil
}

func (t *Tally) addDictionary(codes *array.Dictionary) error {
	entries := codes.Dictionary()
	if len(entries.Data().Children()) > 0 {
		return fault.Unsupportedf("the Arrow type %s", codes.DataType())
	}
	if _, err := t.add(entries.Data()); err != nil {
		return err
	}
	return t.addBytes(codes, entries, codes.GetValueIndex)
}

// addBytes counts the text or binary that each of the rows has among the entries.
func (t *Tally) addBytes(rows, entries arrow.Array, entryOf func(row int) int) (err error) {
	sized, ok := entries.(interface{ ValueLen(int) int })
	for row := 0; ok && err == nil && row < rows.Len(); row++ {
		if rows.IsValid(row) {
			err = t.count(&t.Bytes, max(0, sized.ValueLen(entryOf(row))), t.Most.Bytes)
		}
	}
	return err
}
