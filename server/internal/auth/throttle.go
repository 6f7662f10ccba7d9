package auth

import (
	"context"
	"crypto/sha256"
	"sync"
	"time"

	"golang.org/x/time/rate"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"flightd/server/internal/lease"
)

// Failures are counted for each user name at each host, so that one client's
// mistake does not stop its neighbours behind a proxy, and more loosely for
// the host as a whole, so that trying many names gains nothing.
const (
	userFailures, userRecovery = 10, 6 * time.Second
	hostFailures, hostRecovery = 100, time.Second
)

var errThrottled = status.Error(codes.Unauthenticated, "too many failed logins from this address: wait a minute and try again")

// throttle limits the rate of failed logins.
type throttle struct {
	// turn admits one password check at a time. Guesses sent together are thus
	// counted one by one, and hashing takes one core at most.
	turn chan struct{}

	mu       sync.Mutex
	failures *lease.Table[*rate.Limiter]
}

func newThrottle() *throttle {
	return &throttle{
		turn:     make(chan struct{}, 1),
		failures: lease.NewTable[*rate.Limiter](lease.Limits{Idle: hostFailures * hostRecovery, Bytes: 8 << 20}),
	}
}

// attempt runs a slow check, unless the caller has failed too often.
func (t *throttle) attempt(ctx context.Context, host, user string, failure error, check func() bool) error {
	select {
	case t.turn <- struct{}{}:
		defer func() { <-t.turn }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if t.isSpent(host) || t.isSpent(userKey(host, user)) {
		return errThrottled
	}
	return t.judge(host, user, failure, check())
}

// judge returns nil for a right credential and failure for a wrong one, unless
// the caller has failed too often to be told which it was.
func (t *throttle) judge(host, user string, failure error, right bool) error {
	key := userKey(host, user)
	t.mu.Lock()
	defer t.mu.Unlock()
	switch {
	case t.isSpent(host) || t.isSpent(key):
		return errThrottled
	case right:
		return nil
	}
	t.count(host, hostFailures, hostRecovery)
	t.count(key, userFailures, userRecovery)
	return failure
}

// userKey is short however long the name is.
func userKey(host, user string) string {
	digest := sha256.Sum256([]byte(user))
	return host + " " + string(digest[:])
}

func (t *throttle) isSpent(key string) bool {
	limiter, ok := t.failures.Get(key)
	return ok && limiter.Tokens() < 1
}

func (t *throttle) count(key string, burst int, recovery time.Duration) {
	limiter, ok := t.failures.Get(key)
	if !ok {
		limiter = rate.NewLimiter(rate.Every(recovery), burst)
		t.failures.Put("", key, limiter, 0)
	}
	limiter.Allow()
}
