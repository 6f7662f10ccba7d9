package kafka

import (
	"strings"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kerr"
	"github.com/twmb/franz-go/pkg/kfake"
	"github.com/twmb/franz-go/pkg/kmsg"

	"flightd/internal/ingest/record"
)

// What takes no half a minute of silence is tested in integration/ingest.
func TestSilenceIsTheEndOnlyIfTheLeaderAnswers(t *testing.T) {
	cluster, err := kfake.NewCluster(kfake.NumBrokers(1), kfake.SeedTopics(1, "t"))
	if err != nil {
		t.Fatal(err)
	}
	defer cluster.Close()
	notices := 0
	config := Config{Address: Scheme + cluster.ListenAddrs()[0] + "/t", StopAtEnd: true, Refresh: time.Second}
	s, err := Open(config, record.Options{Notice: func(string, ...any) { notices++ }})
	if err == nil {
		defer s.Close()
		err = s.Resume(t.Context(), nil)
	}
	if err != nil {
		t.Fatal(err)
	}
	s.ends[0], s.silent = 1, silence+1
	if chunk, err := s.Next(t.Context(), 1); chunk != nil || err != nil || notices != 1 {
		t.Errorf("with a leader: %v, %v and %d notices", chunk, err, notices)
	}
	cluster.ControlKey(int16(kmsg.ListOffsets), func(request kmsg.Request) (kmsg.Response, error, bool) {
		cluster.KeepControl()
		response := request.ResponseKind().(*kmsg.ListOffsetsResponse)
		failed := kmsg.ListOffsetsResponseTopicPartition{ErrorCode: kerr.UnknownServerError.Code}
		response.Topics = []kmsg.ListOffsetsResponseTopic{{Topic: "t", Partitions: []kmsg.ListOffsetsResponseTopicPartition{failed}}}
		return response, nil, true
	})
	if _, err := s.Next(t.Context(), 1); err == nil || !strings.Contains(err.Error(), "cannot be fetched") {
		t.Errorf("without: %v", err)
	}
}
