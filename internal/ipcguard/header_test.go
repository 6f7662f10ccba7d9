package ipcguard

import (
	"bytes"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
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

func TestCheckHeaderLimitsDepth(t *testing.T) {
	if err := CheckHeader(schemaHeader(MaxTypeDepth - 1)); err != nil {
		t.Error(err)
	}
	if err := CheckHeader(schemaHeader(MaxTypeDepth)); fault.KindOf(err) != fault.Invalid || !strings.Contains(err.Error(), "nested") {
		t.Errorf("CheckHeader = %v", err)
	}
}

// Without the check, a count of two billion in the wrong place ends the test's process.
func TestArrowSurvivesEveryHeaderThatPasses(t *testing.T) {
	header, refused := schemaHeader(3), 0
	for at := 0; at < len(header); at += 4 {
		damaged := bytes.Clone(header)
		copy(damaged[at:], "\xf0\xff\xff\x7f")
		if CheckHeader(damaged) != nil {
			refused++
			continue
		}
		_, _ = flight.NewRecordReader(&oneMessage{DataHeader: damaged})
	}
	if refused < 10 {
		t.Errorf("only %d damaged headers were refused", refused)
	}
}
