// Package command reads what a client asks for in a descriptor or a ticket.
package command

import (
	"bytes"
	"strings"
	"unicode/utf8"

	"github.com/apache/arrow-go/v18/arrow/flight"
	pb "github.com/apache/arrow-go/v18/arrow/flight/gen/flight"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/internal/fault"
)

// commandURL is what every Flight SQL command starts with, after the tag and
// the length of a protobuf Any's first field.
const commandURL = "type.googleapis.com/"

// Decode reads a descriptor's command or a ticket. Bare SQL text and a
// bare Substrait plan, from a client of plain Flight, become the Flight SQL
// commands that say the same.
func Decode(data []byte) (proto.Message, error) {
	switch {
	case len(data) > 2 && data[0] == '\n' && bytes.HasPrefix(data[2:], []byte(commandURL)):
		var wrapped anypb.Any
		if err := proto.Unmarshal(data, &wrapped); err != nil {
			return nil, fault.Invalidf("the Flight SQL command or ticket is damaged: %w", err)
		}
		command, err := wrapped.UnmarshalNew()
		if err != nil {
			return nil, fault.Invalidf("the command %q is damaged, or not one of Flight SQL's: %w", wrapped.GetTypeUrl(), err)
		}
		return command, nil
	case IsPlan(data):
		return &pb.CommandStatementSubstraitPlan{Plan: &pb.SubstraitPlan{Plan: data}}, nil
	}
	return &pb.CommandStatementQuery{Query: string(data)}, nil
}

// IsPlan tells a plan from SQL, which is text that does not open with a brace.
// A small binary plan can pass for text, but it is a whole protobuf message
// with relations, whose tag is a control character.
func IsPlan(data []byte) bool {
	if !utf8.Valid(data) || bytes.HasPrefix(bytes.TrimLeft(data, "\ufeff \t\r\n"), []byte("{")) {
		return true
	}
	const relationsField = 3
	hasRelations := false
	for len(data) > 0 {
		field, kind, length := protowire.ConsumeField(data)
		if length < 0 {
			return false
		}
		hasRelations = hasRelations || field == relationsField && kind == protowire.BytesType
		data = data[length:]
	}
	return hasRelations
}

// OfDescriptor takes a path for the whole of the table that it names.
func OfDescriptor(descriptor *flight.FlightDescriptor) (proto.Message, error) {
	if descriptor.GetType() != flight.DescriptorPATH {
		return Decode(descriptor.GetCmd())
	}
	if parts := len(descriptor.GetPath()); parts < 1 || parts > 3 {
		return nil, fault.Invalidf("a path names a table as [table], [schema, table] or [catalog, schema, table], and this one has %d parts", parts)
	}
	return &pb.CommandStatementQuery{Query: SelectAll(descriptor.GetPath())}, nil
}

// SelectAll returns the query for the whole of a table.
func SelectAll(path []string) string {
	quoted := make([]string, len(path))
	for i, name := range path {
		quoted[i] = QuoteName(name)
	}
	return "SELECT * FROM " + strings.Join(quoted, ".")
}

// QuoteName spells any name in SQL.
func QuoteName(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }
