// Package auth finds out who is calling: by password, static token, JWT,
// client certificate, or the token that an earlier login was given.
//
// Its errors are gRPC statuses, and never repeat a credential.
package auth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// Anonymous is the user of a server that has no authentication.
const Anonymous = "anonymous"

// Account is the credentials of one configured user.
type Account struct {
	PasswordHash string
	Tokens       []string // each in the clear, or as "sha256:" and its digest in hex
}

// Config says who may get in.
type Config struct {
	Accounts     map[string]Account
	JWT          *JWTConfig
	Certificates bool          // TLS verifies a certificate from each client
	Secret       []byte        // seals login tokens
	Idle         time.Duration // how long a login outlives its last use
}

// Credentials are what a call presents.
type Credentials struct {
	Authorization string // the header
	Certified     bool   // the client's certificate was verified
	CommonName    string // of that certificate
	Host          string // the client's address, without its port
}

// Identity is an authenticated caller.
type Identity struct {
	User    string
	Account string    // whose grants apply: User, unless a JWT names someone who is not configured
	Expires time.Time // of the JWT that vouches for the caller; else zero
	Login   string    // names the login whose token was presented, if one was
}

// Authenticator checks credentials. It is safe for concurrent use.
type Authenticator struct {
	config    Config
	tokens    map[[sha256.Size]byte]string // user names by the digest of a static token
	passwords *passwords
	jwt       *jwtVerifier
	logins    *logins
	throttle  *throttle
}

var (
	errNoCredentials = status.Error(codes.Unauthenticated, "this server needs a login: send a user name and password, or a token")
	errNoCertificate = status.Error(codes.Unauthenticated, "this server needs a client certificate")
	errWrongPassword = status.Error(codes.Unauthenticated, "login failed: wrong user name or password")
	errWrongToken    = status.Error(codes.Unauthenticated, "login failed: the token is not known to this server")
	errMalformed     = status.Error(codes.Unauthenticated, `login failed: the authorization header must be "Basic" with base64 of user:password, or "Bearer" with a token`)
)

// New checks a configuration and returns its authenticator.
func New(config Config) (*Authenticator, error) {
	a := &Authenticator{config: config, throttle: newThrottle()}
	var err error
	if a.tokens, err = indexTokens(config.Accounts); err != nil {
		return nil, err
	}
	if a.passwords, err = newPasswords(config.Accounts); err != nil {
		return nil, err
	}
	if a.logins, err = newLogins(config); err != nil {
		return nil, err
	}
	if config.JWT != nil {
		if a.jwt, err = newJWTVerifier(*config.JWT, config.Accounts); err != nil {
			return nil, fmt.Errorf("jwt: %w", err)
		}
	}
	return a, nil
}

// Reconfigured returns the authenticator of another configuration, which
// remembers a's logins and failures.
func (a *Authenticator) Reconfigured(config Config) (*Authenticator, error) {
	next, err := New(config)
	if err == nil {
		next.throttle, next.logins.active = a.throttle, a.logins.active
	}
	return next, err
}

// AccountOf returns the Account of a user who has been identified.
func (a *Authenticator) AccountOf(user string) string {
	if _, known := a.config.Accounts[user]; !known && a.jwt != nil {
		return a.config.JWT.DefaultUser
	}
	return user
}

// Required reports whether callers must prove who they are.
func (a *Authenticator) Required() bool { return a.hasUsers() || a.config.Certificates }

func (a *Authenticator) hasUsers() bool { return len(a.config.Accounts) > 0 || a.jwt != nil }

// Identify returns the caller that the credentials prove.
func (a *Authenticator) Identify(ctx context.Context, c Credentials) (Identity, error) {
	scheme, secret, _ := strings.Cut(c.Authorization, " ")
	scheme, secret = strings.ToLower(scheme), strings.TrimSpace(secret)
	switch {
	case a.config.Certificates && !c.Certified:
		return Identity{}, errNoCertificate
	case !a.hasUsers():
		return a.withoutUsers(c, secret), nil
	case scheme == "basic":
		return a.byPassword(ctx, c.Host, secret)
	// flightsql-dbapi sends "Bearer None" when it has no token.
	case scheme == "" || scheme == "bearer" && secret == "None":
		if _, known := a.config.Accounts[c.CommonName]; known {
			return identityOf(c.CommonName), nil
		}
		return Identity{}, errNoCredentials
	case scheme == "bearer":
		return a.byToken(c.Host, secret)
	}
	return Identity{}, errMalformed
}

// LogIn returns a token that stands for the identity from now on.
func (a *Authenticator) LogIn(who Identity) (string, error) { return a.logins.issue(who) }

func identityOf(user string) Identity { return Identity{User: user, Account: user} }

// withoutUsers lets everyone in. A login token still names its session.
func (a *Authenticator) withoutUsers(c Credentials, token string) Identity {
	who := identityOf(Anonymous)
	if c.CommonName != "" {
		who = identityOf(c.CommonName)
	}
	if login, err := a.logins.check(token); err == nil {
		who.Login = login.Login
	}
	return who
}

func (a *Authenticator) byPassword(ctx context.Context, host, encoded string) (Identity, error) {
	// JDBC pads its base64, and ADBC does not.
	decoded, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	user, password, found := strings.Cut(string(decoded), ":")
	if err != nil || !found {
		return Identity{}, errMalformed
	}
	// Some tools have a field for a password and none for a token.
	if a.jwt != nil && looksLikeJWT(password) {
		return a.jwt.verify(password)
	}
	owner, isToken := a.tokens[sha256.Sum256([]byte(password))]
	err = a.throttle.attempt(ctx, host, user, errWrongPassword, func() bool {
		return isToken || a.passwords.match(user, password)
	})
	if err != nil {
		return Identity{}, err
	}
	if isToken {
		return identityOf(owner), nil
	}
	return identityOf(user), nil
}

// byToken throttles static tokens alone: the other kinds cannot be guessed.
func (a *Authenticator) byToken(host, token string) (Identity, error) {
	owner, isStatic := a.tokens[sha256.Sum256([]byte(token))]
	switch {
	case !isStatic && strings.HasPrefix(token, loginPrefix):
		return a.logins.check(token)
	case !isStatic && a.jwt != nil && looksLikeJWT(token):
		return a.jwt.verify(token)
	}
	if err := a.throttle.judge(host, "", errWrongToken, isStatic); err != nil {
		return Identity{}, err
	}
	return identityOf(owner), nil
}
