package kafka

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/kmsg"
)

// topic is what the brokers say of one.
type topic struct {
	// family is shared by every topic that has had this name in this cluster,
	// and identity is this one's alone. Each ends in a slash.
	family, identity string
	partitions       []int32
}

// app names a partition among the table's application versions.
func (t *topic) app(partition int32) string { return fmt.Sprint(t.identity, partition) }

func describe(ctx context.Context, client *kgo.Client, name string) (*topic, error) {
	request := kmsg.NewPtrMetadataRequest()
	request.Topics = []kmsg.MetadataRequestTopic{{Topic: &name}}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	} else if len(response.Topics) != 1 {
		return nil, errors.New("the broker did not describe the topic")
	}
	found, cluster := response.Topics[0], ""
	if err := kerr.ErrorForCode(found.ErrorCode); err != nil {
		return nil, err
	} else if response.ClusterID != nil {
		cluster = *response.ClusterID
	}
	t := &topic{family: "kafka/" + cluster + "/" + name + "/"}
	t.identity = t.family + base64.RawURLEncoding.EncodeToString(found.TopicID[:]) + "/"
	for _, partition := range found.Partitions {
		t.partitions = append(t.partitions, partition.Partition)
	}
	return t, nil
}

// The times that stand for a partition's first offset, and for the one after
// its last committed record.
const earliest, latest = -2, -1

func listOffsets(ctx context.Context, client *kgo.Client, name string, partitions []int32, time int64) (map[int32]int64, error) {
	const readCommitted = 1
	request := kmsg.NewPtrListOffsetsRequest()
	request.IsolationLevel, request.Topics = readCommitted, []kmsg.ListOffsetsRequestTopic{{Topic: name}}
	for _, partition := range partitions {
		asked := kmsg.NewListOffsetsRequestTopicPartition()
		asked.Partition, asked.Timestamp = partition, time
		request.Topics[0].Partitions = append(request.Topics[0].Partitions, asked)
	}
	response, err := request.RequestWith(ctx, client)
	if err != nil {
		return nil, err
	}
	offsets := map[int32]int64{}
	for _, topic := range response.Topics {
		for _, answer := range topic.Partitions {
			if err := kerr.ErrorForCode(answer.ErrorCode); err != nil {
				return nil, fmt.Errorf("partition %d: %w", answer.Partition, err)
			}
			offsets[answer.Partition] = answer.Offset
		}
	}
	if len(offsets) != len(partitions) {
		return nil, errors.New("the broker left partitions out of its list of offsets")
	}
	return offsets, nil
}
