package ingest

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"math"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"flightd/internal/fault"
	"flightd/internal/ingest/infer"
	"flightd/internal/ingest/record"
	"flightd/internal/ingest/transform"
	"flightd/internal/sql/typename"
	"flightd/internal/vector"
)

// How much of a source shows its schema. Files are read again if the guess
// proves wrong, so they start with little.
const (
	fileSampleBytes   = 1 << 20
	streamSampleBytes = 16 << 20
	streamSampleTime  = time.Second
	// searchBytes is how far files are searched for a field that the transform names.
	searchBytes = 256 << 20
	everything  = math.MaxInt
)

// schema is the fields of the records, and how sure they are.
type schema struct {
	fields []vector.Field
	// known is what the data cannot change, only add to.
	known []vector.Field
	// mixed are the paths of the fields that are text for want of one type.
	mixed [][]string
	// isDeclared is set if the fields are the user's or the table's.
	isDeclared bool
	// isTyped is set for a format that has types of its own.
	isTyped bool
	// isComplete is set once all of the files have been seen.
	isComplete bool
}

// declared returns the fields that text is read as, whatever it holds.
func (l *Load) declared() []vector.Field {
	if l.config.Schema == nil && l.table != nil && !l.config.Transform.IsGiven() {
		return l.table.Fields
	}
	return l.config.Schema
}

// memoKey is the table property with the schema of this transform's records,
// by which a later load knows fields that its own records happen to lack.
func (l *Load) memoKey() string {
	digest := sha256.Sum256(append([]byte(l.config.Transform.SQL), l.config.Transform.Plan...))
	return fmt.Sprintf("flightd.ingest.input.%x", digest[:8])
}

// memo returns the properties that the round's commit must store.
func (l *Load) memo() map[string]string {
	if !l.config.Transform.IsGiven() || l.schema.isDeclared || l.schema.isTyped {
		return nil
	}
	return map[string]string{l.memoKey(): typename.FormatFields(l.schema.fields, ", ")}
}

// chooseSchema is called at the start of each round. It leaves no fields if
// nothing tells any.
func (l *Load) chooseSchema(ctx context.Context) error {
	if len(l.feed.held) > 0 {
		_, l.schema.isTyped = l.feed.held[0].chunk.(record.Typed)
	}
	switch s, declared := &l.schema, l.declared(); {
	case s.isComplete:
		return nil
	case l.config.Schema != nil:
		s.known = declared
		return nil
	case declared != nil && !s.isTyped:
		s.fields, s.known, s.isDeclared = declared, declared, true
		return nil
	case len(s.fields) > 0:
		return nil
	case l.table != nil && !s.isTyped:
		if memo, err := typename.ParseFields(l.table.Properties[l.memoKey()]); err == nil { // else the data tells
			s.known = memo
		}
	}
	return l.sample(ctx)
}

// sample holds the first chunks, and takes the schema from them.
func (l *Load) sample(ctx context.Context) error {
	wanted := fileSampleBytes
	if l.isStream() {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, streamSampleTime)
		defer cancel()
		wanted = streamSampleBytes
	}
	records := infer.NewRecord()
	for i := 0; wanted > 0; i++ {
		if i == len(l.feed.held) {
			t, err := l.feed.read(ctx)
			if err != nil {
				return err
			} else if t == nil {
				break
			}
			l.feed.hold(t)
		}
		l.feed.held[i].chunk.Survey(records)
		wanted -= max(l.feed.held[i].chunk.Size(), chunkBytes/10) // each holds a whole buffer
	}
	return l.adopt(records, l.schema.known)
}

func (l *Load) adopt(records *infer.Node, known []vector.Field) (err error) {
	var hints []vector.Field
	if l.table != nil {
		hints = l.table.Fields
	}
	if l.schema.fields, err = records.Fields(known, hints); known == nil {
		l.schema.mixed = records.Mixed()
	}
	return err
}

// noteMixed tells of the used fields whose type one odd value may have decided, such as a row of totals.
func (l *Load) noteMixed(need *record.Need) {
	const most = 5
	var used []string
	for _, path := range l.schema.mixed {
		if need.Field(path[0]) != nil && len(used) < most {
			used = append(used, strings.Join(path, "."))
		}
	}
	if l.schema.mixed = nil; used != nil {
		l.config.Format.Notice("values of more than one type are read as text in: %s; --schema makes the odd ones bad records", strings.Join(used, ", "))
	}
}

// revise takes the schema from so many bytes of the files, and starts again.
func (l *Load) revise(ctx context.Context, bytes int) error {
	l.feed.rewind()
	l.ledger.forget()
	defer l.feed.rewind()
	records := infer.NewRecord()
	for bytes > 0 && !l.feed.ended {
		// The nodes are absorbed in order, so that the order of fields is the same each time.
		var nodes []*infer.Node
		var surveys errgroup.Group
		for range l.config.Threads {
			t, err := l.feed.read(ctx)
			if t == nil {
				surveys.Go(func() error { return errors.Join(err, ctx.Err()) })
				break
			}
			node := infer.NewRecord()
			nodes, bytes = append(nodes, node), bytes-t.chunk.Size()
			surveys.Go(func() (err error) {
				defer fault.Recover(&err)
				defer t.chunk.Release()
				t.chunk.Survey(node)
				return nil
			})
		}
		if err := surveys.Wait(); err != nil {
			return err
		}
		for _, node := range nodes {
			records.Absorb(node)
		}
	}
	l.schema.isComplete = l.feed.ended
	return l.adopt(records, l.schema.known)
}

// extend adds what the held chunks of a stream have brought, and reports whether there was any.
func (l *Load) extend() (bool, error) {
	records, before := infer.NewRecord(), vector.StructOf(l.schema.fields...)
	for _, t := range l.feed.held {
		t.chunk.Survey(records)
	}
	err := l.adopt(records, before.Fields)
	return err == nil && !before.Equal(vector.StructOf(l.schema.fields...)), err
}

// mends returns the flaws for which the schema may still change.
func (l *Load) mends() (flaws record.Flaw) {
	s := &l.schema
	if s.isComplete {
		return 0
	}
	if !s.isDeclared || l.config.AddColumns {
		flaws |= record.NewField
	}
	if s.known == nil && !l.isStream() {
		flaws |= record.Misfit
	}
	return flaws | record.Untyped
}

// prepare binds the transform to the schema as it is.
func (l *Load) prepare(ctx context.Context) (*transform.Transform, error) {
	t, err := transform.Prepare(ctx, l.engine, l.config.Transform, l.schema.fields)
	switch {
	case fault.KindOf(err) == fault.Invalid && !l.schema.isDeclared:
		const longest = 1000
		return nil, fmt.Errorf("the transform: %w\nthe records were found to have these fields, which --schema overrides: %.*s",
			err, longest, typename.FormatFields(l.schema.fields, ", "))
	case err != nil:
		return nil, fmt.Errorf("the transform: %w", err)
	case t.Across != "" && l.isStream():
		return nil, fault.Unsupportedf("%s over __input__ in the transform of a stream, since its result would depend on where batches end; "+
			"load the records first, or from files", t.Across)
	}
	return t, nil
}

// prepareGuess is prepare for a schema whose sample may have lacked a field.
func (l *Load) prepareGuess(ctx context.Context) (*transform.Transform, error) {
	t, err := l.prepare(ctx)
	if fault.KindOf(err) != fault.Invalid || l.isStream() || l.schema.isDeclared || l.schema.isComplete {
		return t, err
	}
	if err := l.revise(ctx, searchBytes); err != nil {
		return nil, err
	}
	return l.prepare(ctx)
}
