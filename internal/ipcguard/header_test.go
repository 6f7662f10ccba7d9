package ipcguard

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/flight"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"flightd/internal/fault"
)

type oneMessage flight.FlightData

func (m *oneMessage) Recv() (*flight.FlightData, error) { return (*flight.FlightData)(m), nil }

func schemaHeader(depth int) []byte {
	var nested arrow.DataType = arrow.BinaryTypes.String
	for range depth {
		nested = arrow.ListOf(nested)
	}
	payload := ipc.GetSchemaPayload(arrow.NewSchema([]arrow.Field{{Name: "x", Type: nested}}, nil), memory.DefaultAllocator)
	return payload.Meta().Bytes()
}

func TestCheckLimitsDepth(t *testing.T) {
	if err := new(Headers).Check(schemaHeader(MaxTypeDepth - 1)); err != nil {
		t.Error(err)
	}
	if err := new(Headers).Check(schemaHeader(MaxTypeDepth)); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), "nested") {
		t.Errorf("Check = %v", err)
	}
}

// Without the check, a count of two billion in the wrong place ends the test's process.
func TestArrowSurvivesEveryHeaderThatPasses(t *testing.T) {
	header, refused := schemaHeader(3), 0
	for at := 0; at < len(header); at += 4 {
		damaged := bytes.Clone(header)
		copy(damaged[at:], "\xf0\xff\xff\x7f")
		if new(Headers).Check(damaged) != nil {
			refused++
			continue
		}
		_, _ = flight.NewRecordReader(&oneMessage{DataHeader: damaged})
	}
	if refused < 10 {
		t.Errorf("only %d damaged headers were refused", refused)
	}
}

type headerList [][]byte

func (l *headerList) Start() error { return nil }
func (l *headerList) Close() error { return nil }

func (l *headerList) WritePayload(payload ipc.Payload) error {
	*l = append(*l, bytes.Clone(payload.Meta().Bytes()))
	return nil
}

func TestEachViewColumnNeedsItsCountOfBuffers(t *testing.T) {
	headersOf := func(types ...arrow.DataType) (headers headerList) {
		fields := make([]arrow.Field, len(types))
		for i := range fields {
			fields[i] = arrow.Field{Name: "x", Type: types[i]}
		}
		builder := array.NewRecordBuilder(memory.DefaultAllocator, arrow.NewSchema(fields, nil))
		if err := ipc.NewWriterWithPayloadWriter(&headers, ipc.WithSchema(builder.Schema())).Write(builder.NewRecordBatch()); err != nil {
			t.Fatal(err)
		}
		return headers
	}
	view := arrow.BinaryTypes.StringView
	one := headersOf(view)
	two := headersOf(view, arrow.ListOf(view), &arrow.DictionaryType{IndexType: arrow.PrimitiveTypes.Int8, ValueType: arrow.BinaryTypes.String})
	var stream Headers
	for _, header := range two {
		if err := stream.Check(header); err != nil {
			t.Fatal(err)
		}
	}
	if stream.Check(one[1]) == nil {
		t.Error("a record with one count passed for two view columns")
	}
}
