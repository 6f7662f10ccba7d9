package auth

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// JWTConfig says which JSON Web Tokens are accepted.
type JWTConfig struct {
	KeySet      string // the path of a JWKS file
	Issuer      string
	Audience    string
	UserClaim   string // "" is sub
	DefaultUser string // whose grants go to users who are not configured; "" refuses them
}

// keySetRefresh is how often the key set is read again, for keys that rotate.
const keySetRefresh = 10 * time.Second

// Only public-key algorithms: the key set is then no secret.
var algorithms = []jose.SignatureAlgorithm{
	jose.RS256, jose.RS384, jose.RS512, jose.PS256, jose.PS384, jose.PS512,
	jose.ES256, jose.ES384, jose.ES512, jose.EdDSA,
}

type jwtVerifier struct {
	config   JWTConfig
	accounts map[string]Account

	mu   sync.Mutex
	keys []jose.JSONWebKey
	read time.Time
}

func newJWTVerifier(config JWTConfig, accounts map[string]Account) (*jwtVerifier, error) {
	if config.KeySet == "" || config.Issuer == "" || config.Audience == "" {
		return nil, errors.New("key_set, issuer and audience are all required")
	}
	if _, known := accounts[config.DefaultUser]; !known && config.DefaultUser != "" {
		return nil, fmt.Errorf("default_user %q is not a configured user", config.DefaultUser)
	}
	config.UserClaim = cmp.Or(config.UserClaim, "sub")
	keys, err := readKeySet(config.KeySet)
	return &jwtVerifier{config: config, accounts: accounts, keys: keys, read: time.Now()}, err
}

func readKeySet(path string) ([]jose.JSONWebKey, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var set jose.JSONWebKeySet
	if err := json.Unmarshal(text, &set); err != nil {
		return nil, fmt.Errorf("%s is not a JSON Web Key Set: %w", path, err)
	}
	if set.Keys == nil {
		return nil, fmt.Errorf(`%s is not a JSON Web Key Set: it has no "keys"`, path)
	}
	return set.Keys, nil
}

// currentKeys keeps the last good keys while the file is being replaced.
func (v *jwtVerifier) currentKeys() []jose.JSONWebKey {
	v.mu.Lock()
	defer v.mu.Unlock()
	if time.Since(v.read) >= keySetRefresh {
		v.read = time.Now()
		if keys, err := readKeySet(v.config.KeySet); err == nil {
			v.keys = keys
		}
	}
	return v.keys
}

func looksLikeJWT(token string) bool {
	return strings.HasPrefix(token, "ey") && strings.Count(token, ".") == 2 && len(token) > longestPassword
}

func refuseJWT(reason string, args ...any) (Identity, error) {
	return Identity{}, status.Errorf(codes.Unauthenticated, "login failed: the JWT "+reason, args...)
}

func (v *jwtVerifier) verify(token string) (Identity, error) {
	parsed, err := jwt.ParseSigned(token, algorithms)
	if err != nil {
		return refuseJWT("is malformed, or not signed with a public-key algorithm")
	}
	for _, key := range v.currentKeys() {
		if id := parsed.Headers[0].KeyID; id != "" && id != key.KeyID || key.Use == "enc" {
			continue
		}
		var standard jwt.Claims
		var all map[string]any
		if parsed.Claims(key.Public(), &standard, &all) == nil {
			user, _ := all[v.config.UserClaim].(string)
			return v.admit(standard, user)
		}
	}
	return refuseJWT("is not signed by a key of this server's key set")
}

func (v *jwtVerifier) admit(claims jwt.Claims, user string) (Identity, error) {
	expected := jwt.Expected{Issuer: v.config.Issuer, AnyAudience: jwt.Audience{v.config.Audience}}
	if err := claims.Validate(expected); err != nil {
		return refuseJWT("was refused: %s", strings.TrimPrefix(err.Error(), "go-jose/go-jose/jwt: "))
	}
	if claims.Expiry == nil {
		return refuseJWT("has no expiry (exp)")
	}
	if user == "" {
		return refuseJWT("names no user in its claim %q", v.config.UserClaim)
	}
	who := Identity{User: user, Account: user, Expires: claims.Expiry.Time().Add(jwt.DefaultLeeway)}
	if _, known := v.accounts[user]; !known && len(v.accounts) > 0 {
		if who.Account = v.config.DefaultUser; who.Account == "" {
			return refuseJWT("names %q, who is not a user of this server", user)
		}
	}
	return who, nil
}
