// Package kafka is the source of an ingest from a topic.
//
// It joins no consumer group. The table holds the next offset of each
// partition, in the commit that holds the rows before it, and that commit fails
// if another process has moved an offset since.
package kafka

import (
	"crypto/tls"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
	"github.com/twmb/franz-go/pkg/sasl"
	"github.com/twmb/franz-go/pkg/sasl/plain"
	"github.com/twmb/franz-go/pkg/sasl/scram"

	"flightd/internal/fault"
	"flightd/internal/ingest/format"
)

// Scheme starts the address of a topic.
const Scheme = "kafka://"

// Config names a topic and says how to read it.
type Config struct {
	// Address is kafka://HOST:PORT/TOPIC, with any number of brokers between commas.
	Address string
	Format  *format.Format // nil is JSON
	TLS     *tls.Config
	// SASL is plain, scram-sha-256, scram-sha-512, or empty for none.
	SASL, User, Password string

	// FromLatest starts at the end of a topic of which the table has no offsets.
	FromLatest bool
	// SkipDeleted goes on with the earliest record if the next one was deleted.
	SkipDeleted bool
	// StopAtEnd ends the source after the records that the topic had at first.
	StopAtEnd bool
	// Refresh is how often to look for new partitions.
	Refresh time.Duration
}

var topicName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,249}$`)

func parseAddress(address string) (brokers []string, topic string, err error) {
	if strings.Contains(address, "@") {
		return nil, "", fault.Invalidf("a Kafka address holds no login; use --kafka-user and FLIGHTD_KAFKA_PASSWORD")
	}
	hosts, topic, _ := strings.Cut(strings.TrimPrefix(address, Scheme), "/")
	if brokers = strings.Split(hosts, ","); slices.Contains(brokers, "") || !topicName.MatchString(topic) {
		return nil, "", fault.Invalidf("%q is not of the form %sHOST:PORT/TOPIC", address, Scheme)
	}
	return brokers, topic, nil
}

const (
	// The client buffers one fetch for each broker. A broker sends a larger batch all the same.
	fetchBytes, partitionFetchBytes = 8 << 20, 2 << 20
	// maxResponseBytes is the client's largest. It would retry a longer response for ever.
	maxResponseBytes = 1 << 30
	// requestPatience bounds the retries of a question about the topic. Fetches have no bound.
	requestPatience = 10 * time.Second
	// fetchWait is how long a broker holds an empty fetch, which a new partition must wait for.
	fetchWait = 500 * time.Millisecond
)

func (c *Config) clientOptions(brokers []string) ([]kgo.Opt, error) {
	options := []kgo.Opt{
		kgo.SeedBrokers(brokers...),
		kgo.ClientID("flightd"),
		kgo.FetchIsolationLevel(kgo.ReadCommitted()),
		kgo.ConsumeResetOffset(kgo.NoResetOffset()),
		// Without the markers of transactions, a stored offset would rest on one,
		// and seem lost when that is deleted.
		kgo.KeepControlRecords(),
		kgo.FetchMaxBytes(fetchBytes), kgo.FetchMaxPartitionBytes(partitionFetchBytes), kgo.FetchMaxWait(fetchWait),
		kgo.BrokerMaxReadBytes(maxResponseBytes),
		kgo.RetryTimeout(requestPatience), kgo.MetadataMinAge(fetchWait),
		kgo.DisableClientMetrics(),
	}
	if c.TLS != nil {
		options = append(options, kgo.DialTLSConfig(c.TLS))
	}
	if c.SASL == "" && c.User == "" {
		return options, nil
	}
	mechanism, err := c.mechanism()
	return append(options, kgo.SASL(mechanism)), err
}

func (c *Config) mechanism() (sasl.Mechanism, error) {
	if c.User == "" || c.Password == "" {
		return nil, fault.Invalidf("SASL needs --kafka-user, and the password in FLIGHTD_KAFKA_PASSWORD")
	}
	switch strings.ToLower(c.SASL) {
	case "plain":
		return plain.Auth{User: c.User, Pass: c.Password}.AsMechanism(), nil
	case "scram-sha-256":
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha256Mechanism(), nil
	case "scram-sha-512":
		return scram.Auth{User: c.User, Pass: c.Password}.AsSha512Mechanism(), nil
	}
	return nil, fault.Invalidf("--kafka-sasl must be plain, scram-sha-256 or scram-sha-512, not %q", c.SASL)
}
