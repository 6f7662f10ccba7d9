package server

import (
	"crypto/tls"
	"log/slog"
	"time"

	"flightd/catalog"
	"flightd/server/internal/auth"
	"flightd/server/internal/metadata"
)

// Version is the release of flightd, as clients are told it.
const Version = metadata.Version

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
	// Writable is needed, with User.Write, for any change to the lake.
	Writable bool

	// SigningKey protects tickets and login tokens, and has at least 32 bytes.
	// Replicas that share it honour each other's. It is random if empty.
	SigningKey []byte
	// TicketLifetime is how long a client has to start fetching a result; 0 is ten minutes.
	TicketLifetime time.Duration
	// IdleTimeout ends an unused login, session or prepared statement; 0 is twelve hours.
	IdleTimeout time.Duration
	// KeepAlive is the longest silence in a result stream; 0 is five seconds.
	KeepAlive time.Duration

	// Logger gets failed logins and internal errors; nil is slog's default.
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
	Write           bool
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
