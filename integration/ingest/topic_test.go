package ingest

import (
	"fmt"
	"regexp"
	"slices"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// topic belongs to one test.
type topic struct {
	t             *testing.T
	name, address string
	options       []kgo.Opt
	client        *kgo.Client
}

func newTopic(t *testing.T, broker string, partitions int32, options ...kgo.Opt) *topic {
	name := regexp.MustCompile(`\W`).ReplaceAllString(t.Name(), "-")
	k := &topic{t: t, name: name, address: "kafka://" + broker + "/" + name}
	k.options = append(slices.Clip(options), kgo.SeedBrokers(broker), kgo.DefaultProduceTopic(name), kgo.RecordPartitioner(kgo.ManualPartitioner()),
		kgo.MetadataMinAge(50*time.Millisecond), kgo.UnknownTopicRetries(-1))
	k.create(partitions)
	return k
}

func (k *topic) connect(options ...kgo.Opt) *kgo.Client {
	client, err := kgo.NewClient(append(options, k.options...)...)
	check(k.t, err)
	k.t.Cleanup(client.Close)
	return client
}

func (k *topic) create(partitions int32) {
	k.client = k.connect()
	request := kmsg.NewPtrCreateTopicsRequest()
	request.Topics = []kmsg.CreateTopicsRequestTopic{{Topic: k.name, NumPartitions: partitions, ReplicationFactor: 1}}
	response, err := request.RequestWith(k.t.Context(), k.client)
	check(k.t, err)
	check(k.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	k.awaitPartitions(partitions)
}

// awaitPartitions gives a real broker the time to learn what its controller has done.
func (k *topic) awaitPartitions(count int32) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &k.name}}
	for ; ; time.Sleep(20 * time.Millisecond) {
		response, err := request.RequestWith(k.t.Context(), k.client)
		if check(k.t, err); len(response.Topics[0].Partitions) == int(count) {
			return
		}
	}
}

func (k *topic) drop() {
	request := kmsg.NewPtrDeleteTopicsRequest()
	request.TopicNames, request.Topics = []string{k.name}, []kmsg.DeleteTopicsRequestTopic{{Topic: &k.name}}
	response, err := request.RequestWith(k.t.Context(), k.client)
	check(k.t, err)
	check(k.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	k.awaitPartitions(0)
}

func (k *topic) grow(partitions int32) {
	request := kmsg.NewPtrCreatePartitionsRequest()
	request.Topics = []kmsg.CreatePartitionsRequestTopic{{Topic: k.name, Count: partitions}}
	response, err := request.RequestWith(k.t.Context(), k.client)
	check(k.t, err)
	check(k.t, kerr.ErrorForCode(response.Topics[0].ErrorCode))
	k.awaitPartitions(partitions)
	k.client = k.connect()
}

// deleteBefore deletes the first records of partition 0.
func (k *topic) deleteBefore(offset int64) {
	request := kmsg.NewPtrDeleteRecordsRequest()
	request.Topics = []kmsg.DeleteRecordsRequestTopic{{Topic: k.name, Partitions: []kmsg.DeleteRecordsRequestTopicPartition{{Offset: offset}}}}
	response, err := request.RequestWith(k.t.Context(), k.client)
	check(k.t, err)
	check(k.t, kerr.ErrorForCode(response.Topics[0].Partitions[0].ErrorCode))
}

// send produces messages, of which an empty one is a tombstone.
func (k *topic) send(partition int32, values ...string) {
	var records []*kgo.Record
	for _, value := range values {
		records = append(records, &kgo.Record{Partition: partition, Value: append([]byte(nil), value...)})
	}
	check(k.t, k.client.ProduceSync(k.t.Context(), records...).FirstErr())
}

// The orders have ids from first up to end, and each gives rowsPerOrder rows.
const (
	unnestItems  = "select id, item.n from __input__, unnest(items) as u(item) where item.n > 0"
	rowsPerOrder = 3
)

func orders(first, end int) (records []string) {
	for id := first; id < end; id++ {
		records = append(records, fmt.Sprintf(`{"id":%d,"items":[{"n":1},{"n":0},{"n":2},{"n":3}],"note":"not needed"}`, id))
	}
	return records
}

// expectOrders checks that the table has the orders before end, each exactly once.
func (l *lake) expectOrders(end int) {
	l.Helper()
	l.expect("select count(*), count(distinct (id, n)), count(distinct id), min(id), max(id) from t",
		fmt.Sprintf("%[1]d,%[1]d,%d,0,%d", rowsPerOrder*end, end, end-1))
}
