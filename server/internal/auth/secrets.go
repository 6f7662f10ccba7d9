package auth

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"sync"

	"golang.org/x/crypto/bcrypt"
)

const (
	shortestToken = 16
	// longestPassword is where bcrypt stops reading.
	longestPassword = 72
)

// HashPassword returns the bcrypt hash that an Account stores.
func HashPassword(password string) (string, error) {
	if password == "" {
		return "", errors.New("the password is empty")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// passwords checks passwords against their hashes.
type passwords struct {
	hashes map[string][]byte
	decoy  []byte // checked for an unknown user, who then takes as long as a known one
	// Some clients send the password with every call, so the last right one
	// of each user is remembered, under a key that dies with the process.
	key      []byte
	verified sync.Map
}

func newPasswords(accounts map[string]Account) (*passwords, error) {
	p := &passwords{hashes: map[string][]byte{}, key: []byte(rand.Text())}
	for user, account := range accounts {
		if account.PasswordHash == "" {
			continue
		}
		p.decoy = []byte(account.PasswordHash)
		if _, err := bcrypt.Cost(p.decoy); err != nil {
			return nil, fmt.Errorf("user %q: password_hash is not a bcrypt hash; make one with `flightd hash-password`", user)
		}
		p.hashes[user] = p.decoy
	}
	return p, nil
}

func (p *passwords) match(user, password string) bool {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(password))
	digest := string(mac.Sum(nil))
	if last, _ := p.verified.Load(user); last == digest {
		return true
	}
	hash, known := p.hashes[user]
	if !known {
		hash = p.decoy
	}
	if bcrypt.CompareHashAndPassword(hash, []byte(password)) != nil || !known || len(password) > longestPassword {
		return false
	}
	p.verified.Store(user, digest)
	return true
}

// indexTokens maps the digest of each static token to its user. Looking up a
// digest tells nothing of the token by its timing.
func indexTokens(accounts map[string]Account) (map[[sha256.Size]byte]string, error) {
	owners := map[[sha256.Size]byte]string{}
	for user, account := range accounts {
		for i, token := range account.Tokens {
			digest, err := digestOf(token)
			if err != nil {
				return nil, fmt.Errorf("user %q: token %d %w", user, i+1, err)
			}
			if other, taken := owners[digest]; taken && other != user {
				return nil, fmt.Errorf("users %q and %q have the same token", min(user, other), max(user, other))
			}
			owners[digest] = user
		}
	}
	return owners, nil
}

func digestOf(token string) (digest [sha256.Size]byte, err error) {
	if text, hashed := strings.CutPrefix(token, "sha256:"); hashed {
		decoded, err := hex.DecodeString(text)
		if err != nil || len(decoded) != sha256.Size {
			return digest, errors.New(`must have 64 hex digits after "sha256:"`)
		}
		return [sha256.Size]byte(decoded), nil
	}
	if len(token) < shortestToken {
		return digest, fmt.Errorf("is shorter than %d characters", shortestToken)
	}
	return sha256.Sum256([]byte(token)), nil
}
