package auth

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/server/internal/lease"
	"flightd/server/internal/seal"
)

const loginPrefix = "flightd-login."

var errLoginEnded = status.Error(codes.Unauthenticated, "the login has expired, or was not made on this server: connect again")

// logins issues the tokens that Handshake returns. A token carries its own
// proof, so every replica accepts it, and one that is abandoned costs nothing.
type logins struct {
	config Config
	sealer *seal.Sealer[login]
	active *lease.Table[struct{}] // keeps a token good past its first idle period
}

type login struct {
	Who         Identity
	Issued      time.Time
	Fingerprint []byte
}

func newLogins(config Config) (*logins, error) {
	sealer, err := seal.New[login](config.Secret, "login")
	active := lease.NewTable[struct{}](lease.Limits{Idle: config.Idle, Bytes: 16 << 20, PerGroup: 16_384})
	return &logins{config: config, sealer: sealer, active: active}, err
}

// fingerprint changes with an account's credentials, which ends its logins.
func (l *logins) fingerprint(name string) []byte {
	account, exists := l.config.Accounts[name]
	// A login from before there were any users must end too.
	open := len(l.config.Accounts) == 0
	digest := sha256.Sum256(fmt.Append(nil, exists, open, l.config.JWT != nil, account))
	return digest[:12]
}

func (l *logins) issue(who Identity) (string, error) {
	who.Login = ""
	sealed, _, err := l.sealer.Seal(&login{Who: who, Issued: time.Now(), Fingerprint: l.fingerprint(who.Account)})
	return loginPrefix + base64.RawURLEncoding.EncodeToString(sealed), err
}

func (l *logins) check(token string) (Identity, error) {
	sealed, err := base64.RawURLEncoding.DecodeString(strings.TrimPrefix(token, loginPrefix))
	if err != nil {
		return Identity{}, errLoginEnded
	}
	found, id, ok := l.sealer.Open(sealed)
	if !ok || !bytes.Equal(found.Fingerprint, l.fingerprint(found.Who.Account)) {
		return Identity{}, errLoginEnded
	}
	if !found.Who.Expires.IsZero() && time.Now().After(found.Who.Expires) {
		return Identity{}, errLoginEnded
	}
	if _, active := l.active.Get(id); !active {
		if time.Since(found.Issued) >= l.config.Idle {
			return Identity{}, errLoginEnded
		}
		l.active.Put(found.Who.User, id, struct{}{}, 0)
	}
	found.Who.Login = id
	return found.Who, nil
}
