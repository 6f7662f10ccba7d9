package catalog

import (
	"context"
	"sync"
	"time"
)

// The default ages of a listing.
const (
	localTTL  = time.Second
	remoteTTL = 10 * time.Second
)

func (c *Config) ttl(remote bool) time.Duration {
	switch {
	case c.MetadataTTL != 0:
		return c.MetadataTTL
	case remote:
		return remoteTTL
	}
	return localTTL
}

// turn is a lock whose waiters notice cancellation.
type turn chan struct{}

func newTurn() turn { return make(turn, 1) }

func (t turn) take(ctx context.Context) error {
	select {
	case t <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (t turn) end() { <-t }

// lastChange is when this process last changed something that it caches. A time,
// and not a flag, since a load that began before the change may end after it.
type lastChange struct {
	mu sync.Mutex
	at time.Time
}

func (c *lastChange) set() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.at = time.Now()
}

// oldestUsable returns the time after which a load must have begun to be of use now.
func (c *lastChange) oldestUsable(ttl time.Duration) time.Time {
	c.mu.Lock()
	defer c.mu.Unlock()
	if oldest := time.Now().Add(-max(ttl, 0)); oldest.After(c.at) {
		return oldest
	}
	return c.at
}
