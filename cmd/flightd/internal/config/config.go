// Package config gathers flightd's configuration. Flags override FLIGHTD_*
// variables, which override one TOML file.
package config

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"slices"

	"flightd/catalog"
	"flightd/cmd/flightd/internal/client"
	"flightd/internal/engine"
	"flightd/server"
)

// Config is the configuration file, and what only flags can say.
type Config struct {
	Lake        string            `toml:"lake"`
	Tables      map[string]Table  `toml:"tables"`
	Views       map[string]string `toml:"views"`
	Catalogs    []Catalog         `toml:"iceberg_catalogs"`
	Allow       []string          `toml:"allow"`
	S3          S3                `toml:"s3"`
	MetadataTTL Duration          `toml:"metadata_ttl"`

	Threads     int      `toml:"threads"`
	MemoryLimit Size     `toml:"memory_limit"`
	SpillFolder string   `toml:"spill_folder"`
	SpillLimit  Size     `toml:"spill_limit"`
	Settings    Settings `toml:"settings"`

	Listen         string          `toml:"listen"`
	HTTP           string          `toml:"http"`
	Writable       bool            `toml:"writable"`
	Insecure       bool            `toml:"insecure"`
	TLS            TLS             `toml:"tls"`
	Users          map[string]User `toml:"users"`
	JWT            *JWT            `toml:"jwt"`
	SigningKey     string          `toml:"signing_key"`
	TicketLifetime Duration        `toml:"ticket_lifetime"`
	IdleTimeout    Duration        `toml:"idle_timeout"`
	KeepAlive      Duration        `toml:"keep_alive"`
	Limits         Limits          `toml:"limits"`
	UserLimits     Limits          `toml:"user_limits"`
	ShutdownGrace  Duration        `toml:"shutdown_grace"`

	Replicas          List     `toml:"replicas"`
	PartitionLifetime Duration `toml:"partition_lifetime"`

	LogFormat    string `toml:"log_format"`
	LogLevel     string `toml:"log_level"`
	OTLPEndpoint string `toml:"otlp_endpoint"`

	Client     client.Remote `toml:"-"`
	CPUProfile string        `toml:"-"`
	Log        *slog.Logger  `toml:"-"`

	assignments []string // of --set
}

// Table is a catalog.TableConfig.
type Table struct {
	Path           string            `toml:"path"`
	PartitionTypes map[string]string `toml:"partition_types"`
	Template       string            `toml:"template"`
	TimeColumn     string            `toml:"time_column"`
	Lateness       Duration          `toml:"lateness"`
	SchemaFiles    int               `toml:"schema_files"`
}

// Catalog is a catalog.RESTConfig.
type Catalog struct {
	URI        string `toml:"uri"`
	Warehouse  string `toml:"warehouse"`
	Token      string `toml:"token"`
	Credential string `toml:"credential"`
	TokenURI   string `toml:"token_uri"`
	Scope      string `toml:"scope"`
}

// S3 is a catalog.S3Config.
type S3 struct {
	Endpoint        string `toml:"endpoint"`
	Region          string `toml:"region"`
	PathStyle       *bool  `toml:"path_style"`
	AccessKeyID     string `toml:"access_key_id"`
	SecretAccessKey string `toml:"secret_access_key"`
	SessionToken    string `toml:"session_token"`
	Anonymous       bool   `toml:"anonymous"`
}

// TLS names PEM files. With ClientCA, every client needs a certificate from it.
type TLS struct {
	Certificate string `toml:"certificate"`
	Key         string `toml:"key"`
	ClientCA    string `toml:"client_ca"`
}

// User is a server.User.
type User struct {
	PasswordHash string   `toml:"password_hash"`
	Tokens       []string `toml:"tokens"`
	Access       string   `toml:"access"` // read, write or admin
	Schemas      []string `toml:"schemas"`
	Tables       []string `toml:"tables"`
	Settings     Settings `toml:"settings"`
	Limits       Limits   `toml:"limits"`
}

// Limits is a server.Limits.
type Limits struct {
	RunningQueries     int      `toml:"running_queries"`
	QueuedQueries      int      `toml:"queued_queries"`
	Connections        int      `toml:"connections"`
	PreparedStatements int      `toml:"prepared_statements"`
	QueueTimeout       Duration `toml:"queue_timeout"`
	QueryTimeout       Duration `toml:"query_timeout"`
	StreamTimeout      Duration `toml:"stream_timeout"`
}

func (l Limits) ofServer() server.Limits {
	return server.Limits{
		RunningQueries: l.RunningQueries, QueuedQueries: l.QueuedQueries, Connections: l.Connections, PreparedStatements: l.PreparedStatements,
		QueueTimeout: l.QueueTimeout.Duration, QueryTimeout: l.QueryTimeout.Duration, StreamTimeout: l.StreamTimeout.Duration,
	}
}

// JWT is a server.JWT.
type JWT struct {
	KeySet      string `toml:"key_set"`
	Issuer      string `toml:"issuer"`
	Audience    string `toml:"audience"`
	UserClaim   string `toml:"user_claim"`
	DefaultUser string `toml:"default_user"`
}

// HasLake reports whether there is anything to query.
func (c *Config) HasLake() bool { return c.Lake != "" || len(c.Tables)+len(c.Catalogs) > 0 }

// LakeConfig describes the lake.
func (c *Config) LakeConfig() catalog.Config {
	lake := catalog.Config{
		Root: c.Lake, Tables: map[string]catalog.TableConfig{}, Allow: c.Allow, Writable: c.Writable,
		MetadataTTL: c.MetadataTTL.Duration, S3: catalog.S3Config(c.S3), Log: c.Log,
	}
	if c.MetadataTTL.given && lake.MetadataTTL == 0 {
		lake.MetadataTTL = -1 // list for every query; the catalog takes zero for its default
	}
	for name, t := range c.Tables {
		lake.Tables[name] = catalog.TableConfig{
			Path: t.Path, PartitionTypes: t.PartitionTypes, SchemaFiles: t.SchemaFiles,
			Template: t.Template, TimeColumn: t.TimeColumn, Lateness: t.Lateness.Duration,
		}
	}
	for _, rest := range c.Catalogs {
		lake.Catalogs = append(lake.Catalogs, catalog.RESTConfig(rest))
	}
	return lake
}

// EngineConfig describes an engine in this process.
func (c *Config) EngineConfig() engine.Config {
	return engine.Config{
		Lake: c.LakeConfig(), Views: c.Views, Settings: c.Settings.Text(),
		Threads: c.Threads, MemoryLimit: int64(c.MemoryLimit), SpillFolder: c.SpillFolder, SpillLimit: int64(c.SpillLimit),
	}
}

// ServerConfig describes a server, and reads its certificates.
func (c *Config) ServerConfig() (server.Config, error) {
	users := map[string]server.User{}
	for name, u := range c.Users {
		if !slices.Contains([]string{"", "read", "write", "admin"}, u.Access) {
			return server.Config{}, fmt.Errorf(`user %q: access is "read", "write" or "admin", not %q`, name, u.Access)
		}
		users[name] = server.User{
			PasswordHash: u.PasswordHash, Tokens: u.Tokens, Write: u.Access == "write" || u.Access == "admin", Admin: u.Access == "admin",
			Schemas: u.Schemas, Tables: u.Tables, Settings: u.Settings.Text(), Limits: u.Limits.ofServer(),
		}
	}
	security, err := c.TLS.load()
	return server.Config{
		Lake: c.LakeConfig(), Views: c.Views, Settings: c.Settings.Text(),
		Threads: c.Threads, MemoryLimit: int64(c.MemoryLimit), SpillFolder: c.SpillFolder, SpillLimit: int64(c.SpillLimit),
		TLS: security, Users: users, JWT: (*server.JWT)(c.JWT), Insecure: c.Insecure,
		SigningKey: []byte(c.SigningKey), TicketLifetime: c.TicketLifetime.Duration,
		IdleTimeout: c.IdleTimeout.Duration, KeepAlive: c.KeepAlive.Duration, Logger: c.Log,
		Limits: c.Limits.ofServer(), UserLimits: c.UserLimits.ofServer(),
		Replicas: c.Replicas, PartitionLifetime: c.PartitionLifetime.Duration,
	}, err
}

// load returns nil if TLS is off.
func (t TLS) load() (*tls.Config, error) {
	if t == (TLS{}) {
		return nil, nil
	}
	if t.Certificate == "" || t.Key == "" {
		return nil, errors.New("TLS needs both a certificate and its key")
	}
	pair, err := tls.LoadX509KeyPair(t.Certificate, t.Key)
	if err != nil {
		return nil, fmt.Errorf("the TLS certificate and key: %w", err)
	}
	config := &tls.Config{Certificates: []tls.Certificate{pair}, MinVersion: tls.VersionTLS12}
	if t.ClientCA != "" {
		config.ClientAuth = tls.RequireAndVerifyClientCert
		config.ClientCAs, err = client.ReadAuthorities(t.ClientCA)
	}
	return config, err
}
