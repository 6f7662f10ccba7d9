package ingest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/twmb/franz-go/pkg/kfake"
)

// The logins of a secure broker, one for each mechanism.
const password = "a test's password"

var users = map[string]string{"plain": "ann", "scram-sha-256": "bob", "scram-sha-512": "cy"}

// certificate returns the PEM of a self-signed certificate for loopback, and of its key.
var certificate = sync.OnceValues(func() (chain, key []byte) {
	private, _ := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	template := &x509.Certificate{
		NotAfter: time.Now().Add(24 * time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}, IsCA: true, BasicConstraintsValid: true,
	}
	template.Subject.CommonName = "broker"
	signed, _ := x509.CreateCertificate(rand.Reader, template, template, &private.PublicKey, private)
	encoded, _ := x509.MarshalPKCS8PrivateKey(private)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: signed}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encoded})
})

// mutualTLS suits both ends of a connection.
func mutualTLS(t *testing.T) *tls.Config {
	pair, err := tls.X509KeyPair(certificate())
	check(t, err)
	roots := x509.NewCertPool()
	roots.AddCert(pair.Leaf)
	return &tls.Config{Certificates: []tls.Certificate{pair}, RootCAs: roots, ClientCAs: roots, ClientAuth: tls.RequireAndVerifyClientCert}
}

// broker returns the address of a listener, which if secure wants TLS, a client certificate and SASL.
func broker(t *testing.T, secure bool) string {
	if jars := os.Getenv("FLIGHTD_KAFKA_JARS"); jars != "" {
		apache.once.Do(func() { apache.err = startApache(jars) })
		check(t, apache.err)
		return apache.addresses[secure]
	}
	options := []kfake.Opt{kfake.NumBrokers(2)}
	if secure {
		options = append(options, kfake.TLS(mutualTLS(t)), kfake.EnableSASL(),
			kfake.Superuser("PLAIN", users["plain"], password),
			kfake.Superuser("SCRAM-SHA-256", users["scram-sha-256"], password),
			kfake.Superuser("SCRAM-SHA-512", users["scram-sha-512"], password))
	}
	return fakeCluster(t, options...).ListenAddrs()[0]
}

func fakeCluster(t *testing.T, options ...kfake.Opt) *kfake.Cluster {
	cluster, err := kfake.NewCluster(options...)
	check(t, err)
	t.Cleanup(cluster.Close)
	return cluster
}

// apache is the real broker, which all tests share.
var apache struct {
	once      sync.Once
	err       error
	folder    string
	process   *exec.Cmd
	addresses map[bool]string
}

func TestMain(m *testing.M) {
	m.Run()
	if apache.process != nil && apache.process.Process != nil {
		_ = apache.process.Process.Kill() // it may have ended
		_ = apache.process.Wait()
	}
	os.RemoveAll(apache.folder)
}

const apacheProperties = `
process.roles=broker,controller
node.id=1
listeners=PLAINTEXT://%[1]s,SASL_SSL://%[2]s,CONTROLLER://%[3]s
advertised.listeners=PLAINTEXT://%[1]s,SASL_SSL://%[2]s
controller.listener.names=CONTROLLER
controller.quorum.voters=1@%[3]s
listener.security.protocol.map=PLAINTEXT:PLAINTEXT,SASL_SSL:SASL_SSL,CONTROLLER:PLAINTEXT
log.dirs=%[4]s/data
auto.create.topics.enable=false
transaction.state.log.replication.factor=1
transaction.state.log.min.isr=1
transaction.state.log.num.partitions=1
ssl.keystore.type=PEM
ssl.keystore.location=%[4]s/broker.pem
ssl.truststore.type=PEM
ssl.truststore.location=%[4]s/broker.pem
listener.name.sasl_ssl.ssl.client.auth=required
sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256,SCRAM-SHA-512
listener.name.sasl_ssl.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required user_%[5]s="%[6]s";
listener.name.sasl_ssl.scram-sha-256.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
listener.name.sasl_ssl.scram-sha-512.sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required;
`

func startApache(jars string) (err error) {
	if apache.folder, err = os.MkdirTemp("", "flightd-kafka"); err != nil {
		return err
	}
	addresses, err := freeAddresses(3)
	if err != nil {
		return err
	}
	apache.addresses = map[bool]string{false: addresses[0], true: addresses[1]}
	chain, key := certificate()
	settings := filepath.Join(apache.folder, "server.properties")
	for path, content := range map[string]string{
		settings: fmt.Sprintf(apacheProperties, addresses[0], addresses[1], addresses[2], apache.folder, users["plain"], password),
		filepath.Join(apache.folder, "broker.pem"): string(key) + string(chain),
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			return err
		}
	}
	java := func(args ...string) *exec.Cmd {
		return exec.Command("java", append([]string{"-Xmx1g", "-XX:TieredStopAtLevel=1", "-cp", filepath.Join(jars, "*")}, args...)...)
	}
	if output, err := java("kafka.tools.StorageTool", "format", "--config", settings, "--cluster-id", "ZmxpZ2h0ZC10ZXN0cy0wMQ",
		"--add-scram", fmt.Sprintf("SCRAM-SHA-256=[name=%s,password=%s]", users["scram-sha-256"], password),
		"--add-scram", fmt.Sprintf("SCRAM-SHA-512=[name=%s,password=%s]", users["scram-sha-512"], password),
	).CombinedOutput(); err != nil {
		return fmt.Errorf("%w: %s", err, output)
	}
	apache.process = java("kafka.Kafka", settings)
	apache.process.Stderr = os.Stderr
	if err := apache.process.Start(); err != nil {
		return err
	}
	return awaitListener(addresses[1])
}

func freeAddresses(count int) (addresses []string, _ error) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		if err != nil {
			return nil, err
		}
		defer listener.Close()
		addresses = append(addresses, listener.Addr().String())
	}
	return addresses, nil
}

func awaitListener(address string) error {
	for deadline := time.Now().Add(patience); ; time.Sleep(200 * time.Millisecond) {
		if conn, err := net.Dial("tcp", address); err == nil {
			return conn.Close()
		} else if time.Now().After(deadline) {
			return err
		}
	}
}
