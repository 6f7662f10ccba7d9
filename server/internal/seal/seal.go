// Package seal lets clients carry the server's state: tickets, login tokens
// and transaction ids. A sealed value can be neither read nor changed without
// the key, and any server that has the key can open it.
package seal

import (
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"

	"golang.org/x/crypto/chacha20poly1305"
)

// Sealer seals values of one type for one purpose.
type Sealer[T any] struct{ cipher cipher.AEAD }

// New derives a sealer from a secret. What was sealed for one purpose does not
// open for another.
func New[T any](secret []byte, purpose string) (*Sealer[T], error) {
	key, err := hkdf.Key(sha256.New, secret, nil, "flightd "+purpose, chacha20poly1305.KeySize)
	if err != nil {
		return nil, fmt.Errorf("deriving the key for a %s: %w", purpose, err)
	}
	aead, err := chacha20poly1305.NewX(key)
	return &Sealer[T]{aead}, err
}

// Seal returns the sealed form of value, and an id that no other call returns.
func (s *Sealer[T]) Seal(value *T) (sealed []byte, id string, err error) {
	plain, err := json.Marshal(value)
	if err != nil {
		return nil, "", err
	}
	nonce := make([]byte, s.cipher.NonceSize(), s.cipher.NonceSize()+len(plain)+s.cipher.Overhead())
	rand.Read(nonce)
	return s.cipher.Seal(nonce, nonce, plain, nil), string(nonce), nil
}

// Open returns what Seal was given and its id, or false for anything else.
func (s *Sealer[T]) Open(sealed []byte) (value *T, id string, ok bool) {
	size := s.cipher.NonceSize()
	if len(sealed) < size {
		return nil, "", false
	}
	plain, err := s.cipher.Open(nil, sealed[:size], sealed[size:], nil)
	if err != nil || json.Unmarshal(plain, &value) != nil {
		return nil, "", false
	}
	return value, string(sealed[:size]), true
}
