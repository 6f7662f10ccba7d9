package catalog

import (
	"context"
	"time"
)

// Refresh lists the lake anew, for a table that another process has seen first.
func (l *Lake) Refresh(ctx context.Context) error {
	_, err := l.listedSince(ctx, time.Now())
	return err
}
