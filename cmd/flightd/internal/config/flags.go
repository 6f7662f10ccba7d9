package config

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// DefaultListen is where a server listens unless told otherwise.
const DefaultListen = "127.0.0.1:32010"

// smallestMemoryLimit catches a size that lacks its unit.
const smallestMemoryLimit = 1 << 20

const maxThreads = 4096

// defaultGrace ends before Kubernetes' own thirty seconds.
const defaultGrace = 25 * time.Second

func defaults() *Config {
	return &Config{Listen: DefaultListen, ShutdownGrace: Duration{Duration: defaultGrace}, LogFormat: "text", LogLevel: "info"}
}

// FlagGroup binds some flags to a Config, whose values are their defaults.
type FlagGroup func(flags *pflag.FlagSet, c *Config)

// resourceFlags are those of every command.
func resourceFlags(flags *pflag.FlagSet, c *Config) {
	flags.IntVar(&c.Threads, "threads", c.Threads, "use `N` CPU slots for all queries (default: one for each core)")
	flags.Var(&c.MemoryLimit, "memory-limit", "`SIZE` of memory for all queries and caches (default: 70% of the machine's or the container's)")
	flags.Var(&c.MetadataTTL, "metadata-ttl", "greatest `AGE` of a listing (default: 1s on disk, 10s on S3)")
	flags.StringVar(&c.CPUProfile, "cpu-profile", "", "write a CPU profile to `FILE` on exit")
}

// QueryFlags are those of the commands that run queries.
func QueryFlags(flags *pflag.FlagSet, c *Config) {
	flags.StringVar(&c.SpillFolder, "spill-folder", c.SpillFolder, "`FOLDER` for what does not fit in memory (default: the temporary folder)")
	flags.Var(&c.SpillLimit, "spill-limit", "greatest `SIZE` of the spill folder")
	flags.StringArrayVar(&c.assignments, "set", nil, "change a setting, as `NAME=VALUE`; may be repeated")
}

// ServerFlags are those of serve.
func ServerFlags(flags *pflag.FlagSet, c *Config) {
	flags.StringVar(&c.Listen, "listen", c.Listen, "`HOST:PORT` to listen on; port 0 picks a free one")
	flags.StringVar(&c.HTTP, "http", c.HTTP, "serve the console, /healthz, /readyz and /metrics on `HOST:PORT`")
	flags.BoolVar(&c.Insecure, "insecure", c.Insecure, "listen beyond loopback without authentication")
	flags.StringVar(&c.TLS.Certificate, "tls-cert", c.TLS.Certificate, "PEM `FILE` of the server's certificate chain")
	flags.StringVar(&c.TLS.Key, "tls-key", c.TLS.Key, "PEM `FILE` of its private key")
	flags.StringVar(&c.TLS.ClientCA, "tls-client-ca", c.TLS.ClientCA, "require client certificates from the authorities in this PEM `FILE`")
	flags.Var(&c.Replicas, "replicas", "the `URIs`, with commas between, that the endpoints of a partitioned result name")
	flags.Var(&c.ShutdownGrace, "shutdown-grace", "`TIME` that running queries have after SIGTERM")
	flags.StringVar(&c.LogFormat, "log-format", c.LogFormat, "`FORMAT` of the log: text or json")
	flags.StringVar(&c.LogLevel, "log-level", c.LogLevel, "least `LEVEL` to log: debug, info, warn or error; queries are info")
	flags.StringVar(&c.OTLPEndpoint, "otlp-endpoint", c.OTLPEndpoint, "send traces to the OpenTelemetry collector at this `URL`")
}

// WriteFlags are those of the commands whose statements may change the lake.
func WriteFlags(flags *pflag.FlagSet, c *Config) {
	flags.BoolVar(&c.Writable, "writable", c.Writable, "allow changes to the lake; on a server, by users with write access")
}

// LakeFlags are those of the commands that open a lake themselves.
func LakeFlags(flags *pflag.FlagSet, c *Config) {
	flags.StringVar(&c.Lake, "lake", c.Lake, "open the folder or s3:// prefix `LAKE` in this process")
}

// ClientFlags are those of the commands that can use a server.
func ClientFlags(flags *pflag.FlagSet, c *Config) {
	flags.StringVar(&c.Client.URI, "server", "", "query the server at `URI`: grpc://HOST:PORT or grpc+tls://HOST:PORT")
	flags.StringVar(&c.Client.User, "user", "", "log in as `NAME`, with FLIGHTD_PASSWORD or a prompt; or set FLIGHTD_TOKEN")
	flags.StringVar(&c.Client.CA, "ca", "", "trust the authorities in this PEM `FILE`, in place of the system's")
	flags.StringVar(&c.Client.Certificate, "client-cert", "", "PEM `FILE` of a client certificate, for mutual TLS")
	flags.StringVar(&c.Client.Key, "client-key", "", "PEM `FILE` of its private key")
}

// Loader reads the configuration once a command's flags are parsed.
type Loader struct {
	given  *pflag.FlagSet
	groups []FlagGroup
	path   string
}

// AddFlags gives a command the groups' flags, and those that every command has.
func AddFlags(flags *pflag.FlagSet, groups ...FlagGroup) *Loader {
	l := &Loader{given: flags, groups: append(groups, resourceFlags)}
	flags.SortFlags = false
	// These flags are only recorded for now, because the file that they override is named by one of them.
	l.bind(defaults()).VisitAll(func(flag *pflag.Flag) {
		flag.Value = &recorded{Value: flag.Value}
		if slices.Contains([]string{"0s", "false", "[]"}, flag.DefValue) {
			flag.DefValue = "0" // pflag prints any other default of a type that it does not know
		}
		flags.AddFlag(flag)
	})
	flags.StringVar(&l.path, "config", "", "read the configuration from this TOML `FILE`")
	return l
}

// recorded is a flag's value with the texts that it was given.
type recorded struct {
	pflag.Value
	texts []string
}

func (r *recorded) Set(text string) error {
	r.texts = append(r.texts, text)
	return r.Value.Set(text)
}

func (l *Loader) bind(c *Config) *pflag.FlagSet {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SortFlags = false
	for _, group := range l.groups {
		group(flags, c)
	}
	return flags
}

// Load returns the file's configuration, overridden by the environment and the flags.
func (l *Loader) Load() (*Config, error) {
	c := defaults()
	if path := cmp.Or(l.path, os.Getenv("FLIGHTD_CONFIG")); path != "" {
		if err := c.readFile(path); err != nil {
			return nil, err
		}
	}
	c.Lake = cmp.Or(os.Getenv("FLIGHTD_LAKE"), c.Lake)
	// Secrets have no flags, which other users of the machine could read.
	c.SigningKey = cmp.Or(os.Getenv("FLIGHTD_SIGNING_KEY"), c.SigningKey)
	c.Client.Password, c.Client.Token = os.Getenv("FLIGHTD_PASSWORD"), os.Getenv("FLIGHTD_TOKEN")

	var failures []error
	l.bind(c).VisitAll(func(flag *pflag.Flag) { failures = append(failures, l.override(flag)) })
	failures = append(failures, c.Settings.override(c.assignments), c.checkLimits(), c.openLog())
	return c, errors.Join(failures...)
}

// override sets a flag as the command line did, or else from its variable. A
// flag that may be repeated takes both, and its variable is a list.
func (l *Loader) override(flag *pflag.Flag) error {
	var texts []string
	if given, ok := l.given.Lookup(flag.Name).Value.(*recorded); ok {
		texts = given.texts
	}
	variable := "FLIGHTD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
	text := os.Getenv(variable)
	if _, repeats := flag.Value.(pflag.SliceValue); repeats {
		texts = append(strings.FieldsFunc(text, func(r rune) bool { return r == ',' }), texts...)
	} else if texts == nil && text != "" {
		texts = []string{text}
	}
	for _, text := range texts {
		if err := flag.Value.Set(text); err != nil { // those of the command line were checked before
			return fmt.Errorf("%s: %w", variable, err)
		}
	}
	return nil
}

func (c *Config) checkLimits() error {
	switch {
	case c.Threads < 0 || c.Threads > maxThreads:
		return fmt.Errorf("threads must be from 1 to %d, not %d", maxThreads, c.Threads)
	case c.SpillLimit < 0:
		return errors.New("the spill limit cannot be negative")
	case c.ShutdownGrace.Duration < 0:
		return errors.New("the shutdown grace cannot be negative")
	case c.MemoryLimit == 0:
		c.MemoryLimit = DefaultMemoryLimit()
	case c.MemoryLimit < smallestMemoryLimit:
		return fmt.Errorf("a memory limit of %d bytes is below the least, %s: write a size such as 4GiB", c.MemoryLimit, humanize.IBytes(smallestMemoryLimit))
	}
	return nil
}
