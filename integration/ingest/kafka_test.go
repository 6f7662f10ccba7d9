package ingest

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
	"github.com/twmb/franz-go/pkg/sasl/plain"

	"flightd/internal/testenv"
)

// drain starts a load that stops at the end of the topic.
func (l *lake) drain(k *topic, args ...string) *process {
	return l.startLoad(append(args, k.address, "--kafka-stop-at-end")...)
}

func (l *lake) expectCounts(p *process, want counts) {
	l.Helper()
	if got := l.finish(p); got != want {
		l.Fatalf("the counts are %+v, want %+v", got, want)
	}
}

func TestKafkaResumesWhereTheTableIs(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 3)
	l.expectCounts(l.drain(k, "--transform", unnestItems), counts{})
	k.send(0, orders(0, 5)...)
	k.send(2, append(orders(5, 8), "", "{\n\"id\": 99,\n\"items\": []\n}")...)
	if p := l.start("ingest", "t", k.address, "--transform", unnestItems, "--dry-run"); !p.succeeded() || !strings.Contains(p.stdout.String(), "items STRUCT(n BIGINT)[]") {
		t.Fatalf("the dry run: %s%s", &p.stdout, p.log())
	}
	l.expectCounts(l.drain(k, "--transform", unnestItems), counts{Read: 10, Written: 24, Barren: 2})
	l.expectCounts(l.drain(k, "--transform", unnestItems), counts{})

	// This record alone would not tell what the items are.
	k.send(1, `{"id":100}`)
	l.expectCounts(l.drain(k, "--transform", unnestItems), counts{Read: 1, Barren: 1})
	k.send(1, orders(8, 10)...)
	l.expectCounts(l.drain(k, "--transform", unnestItems), counts{Read: 2, Written: 6})
	l.expectOrders(10)
}

func TestKafkaCommitsByTimeAndFindsNewPartitions(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 1)
	k.send(0, `{"id":1}`)
	p := l.startLoad(k.address, "--commit-interval", "50ms", "--add-columns")
	l.awaitRows(p, "1")
	k.grow(2)
	k.send(1, `{"id":2}`, `{"id":3,"extra":{"a":"x"}}`)
	l.awaitRows(p, "3")
	if got := l.interrupt(p); got != (counts{Read: 3, Written: 3}) {
		t.Errorf("the counts are %+v", got)
	}
	l.expect("select id, extra.a from t order by id", "1, 2, 3,x")
}

func TestKafkaCommitsBySize(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 1)
	k.send(0, orders(0, 100)...)
	p := l.startLoad(k.address, "--commit-interval", "1h", "--commit-size", "1", "--transform", unnestItems)
	l.awaitRows(p, "300")
	l.interrupt(p)
}

func TestTwoProcessesOnOneTopicStoreEachRecordOnce(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 2)
	var loads []*process
	for range 2 {
		loads = append(loads, l.startLoad(k.address, "--commit-interval", "20ms", "--transform", unnestItems))
	}
	// Each has committed or has lost a race by now, and so handles signals.
	end := 0
	for _, p := range loads {
		l.await(p, "it met the other", func() bool {
			k.send(int32(end/10%2), orders(end, end+10)...)
			end += 10
			return end > 100 && p.log() != "" && strings.Contains(loads[0].log()+loads[1].log(), "another process")
		})
	}
	read := l.interrupt(loads[0]).Read + l.interrupt(loads[1]).Read + l.finish(l.drain(k, "--transform", unnestItems)).Read
	if l.expectOrders(end); read != end {
		t.Errorf("%d records were counted, of %d", read, end)
	}
}

func TestKafkaReadsCommittedRecordsOnly(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 1)
	k.client = k.connect(kgo.TransactionalID(k.name))
	transact := func(id int) {
		check(t, k.client.BeginTransaction())
		k.send(0, fmt.Sprintf(`{"id":%d}`, id))
	}
	for id, end := range []kgo.TransactionEndTry{kgo.TryCommit, kgo.TryAbort, kgo.TryCommit} {
		transact(id)
		check(t, k.client.EndTransaction(t.Context(), end))
	}
	transact(3) // which also waits for the marker before it
	l.finish(l.drain(k))
	l.expect("select id from t order by id", "0 2")

	// The stored offset lies past the markers, so to delete those loses nothing.
	k.deleteBefore(6)
	check(t, k.client.EndTransaction(t.Context(), kgo.TryCommit))
	p := l.startLoad(k.address, "--commit-interval", "20ms")
	l.awaitRows(p, "3")
	l.interrupt(p)
}

func TestKafkaStopsIfTheStoredOffsetIsGone(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 1)
	k.send(0, `{"id":0}`)
	l.finish(l.drain(k))
	k.send(0, `{"id":1}`, `{"id":2}`, `{"id":3}`)
	k.deleteBefore(3)
	l.expectFailure(l.drain(k), "partition 0 is to go on at offset 1", "before offset 3 have been deleted", "--kafka-skip-deleted")
	l.finish(l.drain(k, "--kafka-skip-deleted"))

	k.drop()
	l.expectFailure(l.drain(k), "does not exist")
	k.create(1)
	k.send(0, `{"id":4}`)
	l.expectFailure(l.drain(k), "made again")
	l.finish(l.drain(k, "--kafka-skip-deleted"))
	l.expectCounts(l.drain(k), counts{})
	l.expect("select id from t order by id", "0 3 4")
}

// TestKafkaFetchErrors needs kfake, to bring them about.
func TestKafkaFetchErrors(t *testing.T) {
	for refusal, want := range map[*kerr.Error]string{
		kerr.NotLeaderForPartition:    "",
		kerr.OffsetOutOfRange:         "deleted before it was read",
		kerr.TopicAuthorizationFailed: "TOPIC_AUTHORIZATION_FAILED",
	} {
		t.Run(refusal.Message, func(t *testing.T) {
			l, cluster := newLake(t), fakeCluster(t, kfake.NumBrokers(1))
			k := newTopic(t, cluster.ListenAddrs()[0], 1)
			k.send(0, `{"id":1}`)
			cluster.ControlKey(int16(kmsg.Fetch), func(request kmsg.Request) (kmsg.Response, error, bool) {
				asked, response := request.(*kmsg.FetchRequest).Topics[0], request.ResponseKind().(*kmsg.FetchResponse)
				partition := kmsg.NewFetchResponseTopicPartition()
				partition.ErrorCode = refusal.Code
				response.Topics = []kmsg.FetchResponseTopic{{Topic: asked.Topic, TopicID: asked.TopicID, Partitions: []kmsg.FetchResponseTopicPartition{partition}}}
				return response, nil, true
			})
			if want == "" {
				l.expectCounts(l.drain(k), counts{Read: 1, Written: 1})
			} else {
				l.expectFailure(l.drain(k), want)
			}
		})
	}
}

func TestKafkaBadRecords(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 2)
	k.send(1, `{"id":1}`, `{"id":`, `{"id":3}`)
	l.expectFailure(l.drain(k), "partition 1, offset 1: malformed JSON")
	l.expectFailure(l.drain(k, "--transform", "select count(*) from __input__"), "aggregate", "where batches end")
	l.expect("select count(*) from t", "")

	rejects := filepath.Join(t.TempDir(), "rejects")
	l.expectCounts(l.drain(k, "--rejects", rejects), counts{Read: 3, Written: 2, Rejected: 1})
	k.send(0, `{"id":4,"new":true}`)
	l.expectCounts(l.drain(k, "--rejects", rejects), counts{Read: 1, Rejected: 1})
	l.expectCounts(l.drain(k, "--rejects", rejects), counts{})
	kept, err := os.ReadFile(rejects)
	if lines := strings.Split(string(kept), "\n"); err != nil || len(lines) != 3 ||
		!strings.Contains(lines[0], `"partition":1,"offset":1`) || !strings.Contains(lines[1], `--add-columns`) {
		t.Errorf("the rejects: %s %v", kept, err)
	}
}

func TestKafkaFormatsAndStart(t *testing.T) {
	l, k := newLake(t), newTopic(t, broker(t, false), 1)
	k.send(0, "1;\"a\nb\"\n", "", "2;c")
	l.expectFailure(l.drain(k, "--format", "csv"), "--schema")
	l.expectFailure(l.drain(k, "--format", "parquet"), "unsupported")
	csv := []string{"--format", "csv", "--separator", ";", "--schema", "id BIGINT, s VARCHAR"}
	l.expectCounts(l.drain(k, append(csv, "--kafka-start", "latest")...), counts{})
	l.expectCounts(l.drain(k, csv...), counts{Read: 3, Written: 2, Barren: 1})

	schema := arrow.NewSchema([]arrow.Field{{Name: "id", Type: arrow.PrimitiveTypes.Int32}}, nil)
	batch, _, err := array.RecordFromJSON(memory.DefaultAllocator, schema, strings.NewReader(`[{"id":3},{"id":4}]`))
	check(t, err)
	var stream bytes.Buffer
	writer := ipc.NewWriter(&stream, ipc.WithSchema(schema))
	check(t, writer.Write(batch), writer.Close())
	k.send(0, stream.String(), "no Arrow stream")
	l.expectCounts(l.drain(k, "--format", "arrow", "--rejects", os.DevNull), counts{Read: 3, Written: 2, Rejected: 1})
	l.expect("select id, length(s) from t order by id", "1,3 2,1 3, 4,")
}

func TestKafkaWithTLSAndSASL(t *testing.T) {
	l := newLake(t)
	chain, key := certificate()
	both := filepath.Join(t.TempDir(), "both.pem")
	check(t, os.WriteFile(both, slices.Concat(chain, key), 0o600))
	k := newTopic(t, broker(t, true), 1, kgo.DialTLSConfig(mutualTLS(t)), kgo.SASL(plain.Auth{User: users["plain"], Pass: password}.AsMechanism()))
	login := func(mechanism string, more ...string) *process {
		return l.drain(k, append(more, "--kafka-cert", both, "--kafka-key", both, "--kafka-sasl", mechanism, "--kafka-user", users[mechanism])...)
	}

	l.env = []string{"FLIGHTD_KAFKA_PASSWORD=" + password}
	for mechanism := range users {
		k.send(0, `{"id":1}`)
		l.expectCounts(login(mechanism, "--kafka-ca", both), counts{Read: 1, Written: 1})
	}
	l.expectFailure(login("plain"), "certificate")
	l.env = []string{"FLIGHTD_KAFKA_PASSWORD=wrong"}
	l.expectFailure(login("plain", "--kafka-ca", both), "SASL")
}

func TestKafkaOutlastsBrokersThatAreDown(t *testing.T) {
	if !testenv.Full() {
		t.Skip("it waits for the client to give up; set FLIGHTD_TEST_FULL")
	}
	l, cluster := newLake(t), fakeCluster(t, kfake.NumBrokers(1))
	k := newTopic(t, cluster.ListenAddrs()[0], 1)
	var isDown atomic.Bool
	cluster.Control(func(kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		return nil, errors.New("the connection is dropped"), isDown.Load()
	})
	k.send(0, `{"id":1}`)
	p := l.startLoad(k.address, "--commit-interval", "50ms")
	l.awaitRows(p, "1")
	isDown.Store(true)
	l.await(p, "it told of the brokers", func() bool { return strings.Contains(p.log(), "trying again") })
	isDown.Store(false)
	k.send(0, `{"id":2}`)
	l.awaitRows(p, "2")
	l.interrupt(p)
}
