package server

import (
	"cmp"
	"crypto/rand"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"flightd/catalog"
	"flightd/internal/engine"
	"flightd/internal/release"
	"flightd/server/internal/auth"
	"flightd/server/internal/service"
)

// Version is the release of flightd, as clients are told it.
const Version = release.Version

// Config describes a server. Only Lake is required.
type Config struct {
	Lake catalog.Config
	// Views are SELECT statements by name, which is "view" or "schema.view".
	Views map[string]string
	// Settings replace the defaults for every user.
	Settings map[string]string

	Threads     int    // CPU slots shared by all queries; 0 is one for each core
	MemoryLimit int64  // bytes for all queries and caches
	SpillFolder string // for what does not fit in memory
	SpillLimit  int64  // bytes in SpillFolder

	// TLS encrypts connections. With ClientAuth set to RequireAndVerifyClientCert
	// it authenticates them too: a certificate's common name is a user's name.
	TLS *tls.Config
	// Users may log in. Without users, JWT or client certificates anyone may read.
	Users map[string]User
	JWT   *JWT
	// Insecure lets a server with no authentication listen beyond loopback.
	Insecure bool

	// Limits bound all users together, and UserLimits each one.
	Limits, UserLimits Limits

	// Replicas are the addresses, grpc:// or grpc+tls://, that the endpoints of a
	// partitioned result name. Without them clients come back the way that they came.
	Replicas []string
	// SigningKey protects tickets and login tokens, and has at least 32 bytes.
	// Replicas that share it honour each other's. It is random if empty.
	SigningKey []byte
	// TicketLifetime is how long a client has to start fetching a result; 0 is ten minutes.
	TicketLifetime time.Duration
	// PartitionLifetime is TicketLifetime for a partitioned result, whose parts
	// may queue for long; 0 is twelve hours.
	PartitionLifetime time.Duration
	// IdleTimeout ends an unused connection, login, session or prepared statement; 0 is twelve hours.
	IdleTimeout time.Duration
	// KeepAlive is the longest silence in a result stream; 0 is five seconds.
	KeepAlive time.Duration

	// Logger gets a line for each query at the level Info, failed logins and
	// internal errors; nil is slog's default. Traces go to OpenTelemetry's global provider.
	Logger *slog.Logger
}

// User is someone who may log in, and what they may do.
type User struct {
	// PasswordHash comes from HashPassword.
	PasswordHash string
	// Tokens are static bearer tokens of 16 characters or more, each in the
	// clear or as "sha256:" and its digest in hex.
	Tokens []string
	// Schemas and Tables are what the user may read, by exact name; if both are
	// nil, everything. A table or view is "schema.name", or "name" in schema main.
	Schemas, Tables []string
	// Write lets the user change a lake that is Writable.
	Write bool
	// Admin sees and cancels the queries of all users.
	Admin bool
	// Limits replace Config.UserLimits for this user.
	Limits Limits
	// Settings replace the server's for this user.
	Settings map[string]string
}

// JWT says which JSON Web Tokens log a user in.
type JWT struct {
	KeySet   string // the path of a JWKS file, which is read again as it changes
	Issuer   string
	Audience string
	// UserClaim is the claim that names the user; "" is sub.
	UserClaim string
	// DefaultUser lends its grants and settings to those who are not in
	// Config.Users. If it is "" they are refused, unless there are no users at all.
	DefaultUser string
}

// HashPassword returns a salted hash for User.PasswordHash.
func HashPassword(password string) (string, error) { return auth.HashPassword(password) }

const shortestSigningKey = 32

// complete checks the configuration and fills in the defaults.
func (c *Config) complete() (err error) {
	if len(c.SigningKey) == 0 {
		c.SigningKey = []byte(rand.Text() + rand.Text())
	}
	if len(c.SigningKey) < shortestSigningKey {
		return fmt.Errorf("the signing key has %d bytes, and needs at least %d", len(c.SigningKey), shortestSigningKey)
	}
	if min(c.TicketLifetime, c.PartitionLifetime, c.IdleTimeout, c.KeepAlive) < 0 {
		return errors.New("the lifetimes of tickets, the idle timeout and the keep-alive cannot be negative")
	}
	c.TicketLifetime = cmp.Or(c.TicketLifetime, 10*time.Minute)
	c.PartitionLifetime = cmp.Or(c.PartitionLifetime, 12*time.Hour)
	c.IdleTimeout = cmp.Or(c.IdleTimeout, 12*time.Hour)
	c.KeepAlive = cmp.Or(c.KeepAlive, 5*time.Second)
	c.Limits = c.Limits.or(defaultLimits)
	c.Logger = cmp.Or(c.Logger, slog.Default())
	c.Lake.Log = cmp.Or(c.Lake.Log, c.Logger)
	c.Settings, err = canonicalSettings(c.Settings)
	return cmp.Or(err, c.Limits.check(), c.UserLimits.check())
}

func (c *Config) engine() engine.Config {
	return engine.Config{
		Lake: c.Lake, Views: c.Views, Settings: c.Settings, Limits: c.Limits.ofAdmission(),
		Threads: c.Threads, MemoryLimit: c.MemoryLimit, SpillFolder: c.SpillFolder, SpillLimit: c.SpillLimit,
	}
}

func (c *Config) service() service.Config {
	return service.Config{
		SigningKey: c.SigningKey, Replicas: c.Replicas, Writable: c.Lake.Writable, IdleTimeout: c.IdleTimeout,
		TicketLifetime: c.TicketLifetime, PartitionLifetime: c.PartitionLifetime, KeepAlive: c.KeepAlive,
	}
}

func canonicalSettings(given map[string]string) (engine.Settings, error) {
	settings := make(engine.Settings, len(given))
	for name, value := range given {
		name, value, err := engine.Setting(name, value)
		if err != nil {
			return nil, err
		}
		settings[name] = value
	}
	return settings, nil
}
