// Package record is what the formats of an ingest share. A source cuts its
// input into chunks of whole records, which is cheap and serial. Each chunk
// then decodes itself, on any thread, into the vectors of an Assembler.
package record

import (
	"context"
	"errors"
	"fmt"

	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/spelling"
	"flightd/internal/memory"
	"flightd/internal/vector"
)

// The limits of one record.
const (
	MaxBytes = 32 << 20
	MaxDepth = 64
	// MaxDecodedBytes bounds its vectors, where a missing field takes room too.
	MaxDecodedBytes = 1 << 30
)

// Chunk is some whole records.
type Chunk interface {
	// Size is about the bytes that the records took in the source.
	Size() int
	// Survey shows the records that are not yet decoded to a node of whole
	// records, and passes over damaged ones.
	Survey(*infer.Node)
	// Decode gives each record to the assembler, and flushes it. After
	// ErrReshape it can be called again, and goes on with the record that
	// caused it.
	Decode(context.Context, *Assembler) error
	// Release frees the chunk's memory.
	Release()
}

// Typed is a chunk of a format that has a schema of its own.
type Typed interface {
	Chunk
	Fields() []vector.Field
}

// Splitter cuts an input into chunks.
type Splitter interface {
	// Next returns a chunk of about the given size, or nil after the last.
	// Calls do not overlap. One that the context ends loses no record.
	Next(ctx context.Context, bytes int) (Chunk, error)
}

// Options say how to read what a format leaves open.
type Options struct {
	Memory *memory.Account
	// Habits override what the data suggests.
	Habits spelling.Habits
	// Names are the fields of a schema that was given, if any.
	Names []string
	// Notice tells the user of something that is no error.
	Notice func(format string, args ...any)

	// Separator is that of CSV, or zero to find it.
	Separator byte
	// HeaderLine is the line of a CSV file's header, NoHeader, or zero to find it.
	HeaderLine int
	// Null is what CSV has for NULL, beside an empty field.
	Null string
}

// NoHeader is the HeaderLine of a file whose columns are those of the schema, in order.
const NoHeader = -1

// Unit is what the numbers of a source's records count.
type Unit string

// The units.
const (
	Line   Unit = "line"
	Row    Unit = "row"
	Offset Unit = "offset"
)

// Origin names a file or a topic.
type Origin struct {
	Name string
	Unit Unit
}

// Position is where in its origin a record is.
type Position struct {
	Number    int64
	Partition int32 // beside an Offset
}

// Message is a record that its source has framed. A nil Value is a tombstone.
type Message struct {
	Position
	Value []byte
}

// Flaw is a set of reasons for which a record does not load.
type Flaw uint8

// The flaws. A wider schema mends the first three.
const (
	Misfit    Flaw = 1 << iota // a value is not of its field's type
	NewField                   // the schema lacks a field
	Untyped                    // a field that had only been NULL has a value
	Malformed                  // the record breaks its format or a limit
	Ambiguous                  // a flag must say what a value means
	Failed                     // the transform or the table refuses the record
)

// Bad is a record that does not load.
type Bad struct {
	Origin
	Position
	Flaw   Flaw
	Reason string
	// Text is the record as it came, or as JSON if its format is binary.
	Text []byte
	// Index orders the bad records of one Batch.
	Index int32
}

func (b *Bad) Error() string {
	if b.Unit == Offset {
		return fmt.Sprintf("topic %s, partition %d, offset %d: %s", b.Name, b.Partition, b.Number, b.Reason)
	}
	return fmt.Sprintf("%s, %s %d: %s", b.Name, b.Unit, b.Number, b.Reason)
}

// ErrReshape wraps a Bad whose flaw the Shape wants to mend.
var ErrReshape = errors.New("the schema must change")
