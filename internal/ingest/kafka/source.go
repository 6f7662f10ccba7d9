package kafka

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/ingest/format"
	"flightd/internal/ingest/record"
)

// Source is the records of a topic, from where a table has stopped.
type Source struct {
	config  Config
	options record.Options
	connect []kgo.Opt
	name    string

	client     *kgo.Client
	topic      *topic
	stored     map[string]int64 // as Resume was given it
	partitions map[int32]*partition
	fetched    []*kgo.Record // and not yet in a chunk
	// ends are the offsets at which StopAtEnd stops.
	ends      map[int32]int64
	refreshed time.Time
	silent    time.Duration // spent in fetches since the last record
}

// partition holds three offsets, each of the next record.
type partition struct{ committed, given, fetched int64 }

// Open checks the configuration. Resume connects.
func Open(config Config, options record.Options) (*Source, error) {
	brokers, name, err := parseAddress(config.Address)
	if err != nil {
		return nil, err
	}
	switch config.Format = cmp.Or(config.Format, format.JSON); {
	case config.Format.FromMessages == nil:
		return nil, fault.Unsupportedf("%s in Kafka messages", config.Format.Name)
	case config.Format == format.CSV && len(options.Names) == 0:
		return nil, fault.Invalidf("CSV in Kafka has no header; name its fields with --schema")
	}
	connect, err := config.clientOptions(brokers)
	return &Source{config: config, options: options, connect: connect, name: name, ends: map[int32]int64{}}, err
}

// Resume goes to the offsets that a table has stored.
func (s *Source) Resume(ctx context.Context, stored map[string]int64) (err error) {
	s.Close()
	if s.client, err = kgo.NewClient(s.connect...); err != nil {
		return fault.Invalidf("%s: %w", s.config.Address, err)
	}
	s.topic, s.stored, s.partitions, s.fetched = nil, stored, map[int32]*partition{}, nil
	return s.described(s.refresh(ctx))
}

func (s *Source) described(err error) error {
	if err == nil {
		return nil
	} else if errors.Is(err, kerr.UnknownTopicOrPartition) || errors.Is(err, kerr.UnknownTopicID) {
		return fault.Errorf(fault.Missing, "%s: the topic does not exist", s.config.Address)
	}
	return fmt.Errorf("%s: %w", s.config.Address, err)
}

// refresh starts on the partitions that are new.
func (s *Source) refresh(ctx context.Context) error {
	s.refreshed = time.Now()
	found, err := describe(ctx, s.client, s.name)
	if err != nil {
		return err
	}
	isFirst := s.topic == nil
	if isFirst && s.hasStored(found.family) && !s.hasStored(found.identity) && !s.config.SkipDeleted || !isFirst && found.identity != s.topic.identity {
		return fault.Errorf(fault.Stale, "the topic was deleted and made again, and its stored offsets with it; --kafka-skip-deleted starts at the new one's beginning")
	}
	added := slices.DeleteFunc(slices.Clone(found.partitions), func(id int32) bool { return s.partitions[id] != nil })
	if s.topic = found; len(added) == 0 {
		return nil
	}
	return s.assign(ctx, added, isFirst && s.config.FromLatest && !s.hasStored(found.family))
}

func (s *Source) hasStored(prefix string) bool {
	for app := range s.stored {
		if strings.HasPrefix(app, prefix) {
			return true
		}
	}
	return false
}

// assign checks the offsets itself, since the client may move one that is out
// of range to the nearest end without a word.
func (s *Source) assign(ctx context.Context, added []int32, fromLatest bool) error {
	starts, err := listOffsets(ctx, s.client, s.name, added, earliest)
	if err != nil {
		return err
	}
	ends, err := listOffsets(ctx, s.client, s.name, added, latest)
	if err != nil {
		return err
	}
	offsets := map[int32]kgo.Offset{}
	for _, id := range added {
		p := &partition{committed: catalog.NoProgress, given: starts[id]}
		if stored, ok := s.stored[s.topic.app(id)]; ok {
			p.committed, p.given = stored, stored
		} else if fromLatest {
			p.given = ends[id]
		}
		if p.given > ends[id] {
			return fault.Errorf(fault.Stale, "partition %d ends at offset %d, before the stored offset %d: the broker has lost records", id, ends[id], p.given)
		} else if p.given < starts[id] {
			if err := s.deleted(id, p.given, starts[id]); err != nil {
				return err
			}
			p.given = starts[id]
		}
		if _, known := s.ends[id]; !known {
			s.ends[id] = ends[id]
		}
		p.fetched, s.partitions[id], offsets[id] = p.given, p, kgo.NewOffset().At(p.given)
	}
	s.client.AddConsumePartitions(map[string]map[int32]kgo.Offset{s.name: offsets})
	s.silent = 0
	return nil
}

// deleted is nil if the user has allowed the loss of a partition's records before start.
func (s *Source) deleted(id int32, next, start int64) error {
	const loss = "partition %d is to go on at offset %d, and its records before offset %d have been deleted"
	if !s.config.SkipDeleted {
		return fault.Errorf(fault.Stale, loss+"; --kafka-skip-deleted goes on without them", id, next, start)
	}
	s.options.Notice(loss+"; going on without them", id, next, start)
	return nil
}

// Next implements record.Splitter.
func (s *Source) Next(ctx context.Context, size int) (record.Chunk, error) {
	for len(s.fetched) == 0 {
		if isAtEnd, err := s.isAtEnd(ctx); isAtEnd || err != nil {
			return nil, s.described(err)
		}
		if err := s.poll(ctx); err != nil {
			return nil, s.described(err)
		} else if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	const overhead = 64 // so that empty messages fill a chunk too
	var messages []record.Message
	for ; len(s.fetched) > 0 && size > 0; s.fetched = s.fetched[1:] {
		r := s.fetched[0]
		if s.partitions[r.Partition].given = r.Offset + 1; !r.Attrs.IsControl() {
			messages = append(messages, record.Message{Position: record.Position{Number: r.Offset, Partition: r.Partition}, Value: r.Value})
			size -= overhead + len(r.Value)
		}
	}
	return s.config.Format.FromMessages(record.Origin{Name: s.name, Unit: record.Offset}, messages, s.options), nil
}

// silence is how long StopAtEnd waits for a partition whose last offsets hold
// nothing that can be read, as after compaction.
const silence = 30 * time.Second

// isAtEnd reports whether StopAtEnd stops here.
func (s *Source) isAtEnd(ctx context.Context) (bool, error) {
	if !s.config.StopAtEnd {
		return false, nil
	}
	var behind []int32
	for id, p := range s.partitions {
		if p.given < s.ends[id] {
			behind = append(behind, id)
		}
	}
	if len(behind) == 0 || s.silent <= silence {
		return len(behind) == 0, nil
	}
	// A partition without a leader is silent too, since the client retries without a word.
	patient, cancel := patience(ctx)
	defer cancel()
	if _, err := listOffsets(patient, s.client, s.name, behind, latest); err != nil {
		return false, fmt.Errorf("the last records cannot be fetched: %w", err)
	}
	slices.Sort(behind)
	s.options.Notice("no record has come for %s from the last offsets of the partitions %v; stopping before them", silence, behind)
	return true, nil
}

// patience is the context of a question about the topic. The end of a round must
// not cut that short, or with short rounds it would never be answered.
func patience(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), requestPatience)
}

func (s *Source) poll(ctx context.Context) error {
	if time.Since(s.refreshed) >= s.config.Refresh {
		if err := s.refreshOrWarn(ctx); err != nil {
			return err
		}
	}
	ctx, cancel := context.WithTimeout(ctx, s.config.Refresh)
	defer cancel()
	began := time.Now()
	fetches := s.client.PollFetches(ctx)
	s.silent += time.Since(began)
	var failure error
	fetches.EachPartition(func(fetched kgo.FetchTopicPartition) {
		if ctx.Err() == nil || !errors.Is(fetched.Err, ctx.Err()) {
			failure = cmp.Or(failure, s.receive(fetched.FetchPartition))
		}
	})
	return failure
}

// refreshOrWarn outlasts brokers that are down, as fetches do.
func (s *Source) refreshOrWarn(ctx context.Context) error {
	patient, cancel := patience(ctx)
	defer cancel()
	err := s.refresh(patient)
	refusal, isRefusal := errors.AsType[*kerr.Error](err)
	if err == nil || s.config.StopAtEnd || fault.KindOf(err) == fault.Stale || isRefusal && !refusal.Retriable {
		return err
	}
	s.options.Notice("%v; trying again", s.described(err))
	s.refreshed = time.Now()
	return nil
}

func (s *Source) receive(fetched kgo.FetchPartition) error {
	p := s.partitions[fetched.Partition]
	switch {
	case errors.Is(fetched.Err, kerr.OffsetOutOfRange):
		return fault.Errorf(fault.Stale, "partition %d no longer has offset %d: it was deleted before it was read; "+
			"start again, with --kafka-skip-deleted to go on without those records", fetched.Partition, p.fetched)
	case fetched.Err != nil:
		return fmt.Errorf("partition %d: %w", fetched.Partition, fetched.Err)
	case len(fetched.Records) == 0:
		return nil
	case fetched.Records[0].Offset > p.fetched && fetched.LogStartOffset > p.fetched:
		if err := s.deleted(fetched.Partition, p.fetched, fetched.LogStartOffset); err != nil {
			return err
		}
	}
	s.fetched, s.silent = append(s.fetched, fetched.Records...), 0
	p.fetched = fetched.Records[len(fetched.Records)-1].Offset + 1
	return nil
}

// Progress returns the offsets after the chunks so far, where they have moved.
func (s *Source) Progress() (moves []catalog.Progress) {
	for _, id := range slices.Sorted(maps.Keys(s.partitions)) {
		if p := s.partitions[id]; p.given != p.committed {
			moves = append(moves, catalog.Progress{App: s.topic.app(id), From: p.committed, To: p.given})
		}
	}
	return moves
}

// Committed notes that the table has stored what Progress returned.
func (s *Source) Committed() {
	for _, p := range s.partitions {
		p.committed = p.given
	}
}

// Close disconnects.
func (s *Source) Close() {
	if s.client != nil {
		s.client.Close()
		s.client = nil
	}
}
