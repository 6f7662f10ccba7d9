package command

import (
	"testing"
	"unicode/utf8"

	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/proto"

	"flightd/internal/fault"
)

func TestBareBytesAreToldApart(t *testing.T) {
	for data, want := range map[string]string{
		"select 1":                   "CommandStatementQuery",
		"\n\n  select '\x1a\x00' é":  "CommandStatementQuery",
		"BEGIN":                      "CommandStatementQuery",
		"":                           "CommandStatementQuery",
		"\ufeff {\"relations\": []}": "CommandStatementSubstraitPlan",
		"\x1a\x02\x12\x00":           "CommandStatementSubstraitPlan",
		"2\x02\x10U\x1a\x00":         "CommandStatementSubstraitPlan",
		"\x1a\xff\xff":               "CommandStatementSubstraitPlan",
	} {
		if command, err := Decode([]byte(data)); err != nil || string(proto.MessageName(command).Name()) != want {
			t.Errorf("%q: %T, %v; want %s", data, command, err, want)
		}
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte("\nCtype.googleapis.com/arrow.flight.protocol.sql.CommandStatementQuery\x12\x03\n\x01x"))
	f.Add([]byte("\n\x15type.googleapis.com/x"))
	f.Fuzz(func(t *testing.T, data []byte) {
		command, err := Decode(data)
		if err != nil && fault.KindOf(err) != fault.Invalid {
			t.Errorf("the error is not the client's: %v", err)
		}
		if sql, ok := command.(*pb.CommandStatementQuery); ok && !utf8.ValidString(sql.GetQuery()) {
			t.Errorf("SQL that is not text: %q", sql.GetQuery())
		}
	})
}
