// Package connections bounds a gRPC server's connections, overall and for each user.
package connections

import (
	"context"
	"net"
	"sync"

	"google.golang.org/grpc/stats"

	"flightd/internal/fault"
)

// spare connections may be open past the limit, to be told of it.
const spare = 1000

// Counter counts gRPC's connections, as its stats.Handler. One counts
// toward the limits from its first call, when its user is known.
type Counter struct {
	mu           sync.Mutex
	open, seated int
	ofUser       map[string]int
}

// seat is the users who have called on one connection; a proxy's has many.
type seat struct {
	users  map[string]bool
	closed bool
}

type seatKey struct{}

// NewCounter returns a counter at zero.
func NewCounter() *Counter { return &Counter{ofUser: map[string]int{}} }

// Admit seats the user on the call's connection, if both limits allow it.
func (c *Counter) Admit(ctx context.Context, user string, own, overall int) error {
	s, ok := ctx.Value(seatKey{}).(*seat)
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case !ok || s.closed || s.users[user]:
		return nil
	case len(s.users) == 0 && c.seated >= overall:
		return fault.Errorf(fault.Exhausted, "the server has %d connections, which is its limit (connections): close some, or try again later", c.seated)
	case c.ofUser[user] >= own:
		return fault.Errorf(fault.Exhausted, "user %q has %d connections, which is their limit (connections): close some", user, c.ofUser[user])
	case len(s.users) == 0:
		c.seated++
	}
	s.users[user] = true
	c.ofUser[user]++
	return nil
}

// Open returns the number of connections.
func (c *Counter) Open() int {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.open
}

// TagConn implements stats.Handler.
func (c *Counter) TagConn(ctx context.Context, _ *stats.ConnTagInfo) context.Context {
	return context.WithValue(ctx, seatKey{}, &seat{users: map[string]bool{}})
}

// HandleConn implements stats.Handler.
func (c *Counter) HandleConn(ctx context.Context, event stats.ConnStats) {
	s, _ := ctx.Value(seatKey{}).(*seat)
	c.mu.Lock()
	defer c.mu.Unlock()
	if _, ended := event.(*stats.ConnEnd); !ended {
		c.open++
		return
	}
	c.open--
	c.seated -= min(len(s.users), 1)
	for user := range s.users {
		if c.ofUser[user]--; c.ofUser[user] == 0 {
			delete(c.ofUser, user)
		}
	}
	s.closed = true
}

// TagRPC implements stats.Handler.
func (c *Counter) TagRPC(ctx context.Context, _ *stats.RPCTagInfo) context.Context { return ctx }

// HandleRPC implements stats.Handler.
func (c *Counter) HandleRPC(context.Context, stats.RPCStats) {}

// Bound returns a listener that hangs up on whoever comes while far more than
// the limit are open.
func (c *Counter) Bound(listener net.Listener, limit func() int) net.Listener {
	return boundedListener{listener, func() bool { return c.Open()-spare >= limit() }}
}

// boundedListener leaves its connections unwrapped, since gRPC tunes a plain TCP socket.
type boundedListener struct {
	net.Listener
	isFull func() bool
}

func (l boundedListener) Accept() (net.Conn, error) {
	for {
		conn, err := l.Listener.Accept()
		if err != nil || !l.isFull() {
			return conn, err
		}
		conn.Close()
	}
}
