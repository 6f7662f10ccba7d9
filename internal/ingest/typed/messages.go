package typed

import (
	"bytes"
	"context"

	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/vector"
)

// arrowMessages is messages that each hold an IPC stream.
type arrowMessages struct {
	origin   record.Origin
	messages []record.Message // those not yet decoded
	size     int
	options  record.Options
}

// FromArrowMessages returns a chunk with a record for each row of each message.
func FromArrowMessages(origin record.Origin, messages []record.Message, options record.Options) record.Chunk {
	c := &arrowMessages{origin: origin, messages: messages, options: options}
	for _, message := range messages {
		c.size += len(message.Value)
	}
	return c
}

func (c *arrowMessages) Size() int { return c.size }
func (*arrowMessages) Release()    {}

// Fields is empty, since each message has its own.
func (*arrowMessages) Fields() []vector.Field { return nil }

func (c *arrowMessages) open(message record.Message) *arrowStream {
	return newArrowStream(c.origin, bytes.NewReader(message.Value), c.options)
}

func (c *arrowMessages) Survey(records *infer.Node) {
	for _, message := range c.messages {
		if first, _ := c.open(message).next(); first != nil {
			first.Survey(records)
		}
	}
}

func (c *arrowMessages) Decode(_ context.Context, into *record.Assembler) error {
	for ; len(c.messages) > 0; c.messages = c.messages[1:] {
		if err := c.decode(c.messages[0], into); err != nil {
			return err
		}
	}
	return nil
}

// decode emits nothing of a message that is damaged anywhere.
func (c *arrowMessages) decode(message record.Message, into *record.Assembler) error {
	if len(message.Value) == 0 {
		return into.Emit(&record.Batch{Void: 1})
	}
	var emits []func() error
	for stream := c.open(message); ; {
		batch, err := stream.next()
		if err != nil {
			return into.Reject(&record.Bad{Origin: c.origin, Position: message.Position, Flaw: record.Malformed, Reason: err.Error(), Text: message.Value})
		} else if batch == nil {
			break
		}
		defer batch.Release()
		batch.position = message.Position
		emit, bad := batch.prepare(into)
		if bad != nil {
			bad.Text = message.Value
			return into.Reject(bad)
		}
		emits = append(emits, emit)
	}
	for _, emit := range emits {
		if err := emit(); err != nil {
			return err
		}
	}
	return nil
}
