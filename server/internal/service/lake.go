package service

import (
	"context"

	"flightd/internal/engine"
	"flightd/internal/vector"
	"flightd/server/internal/metadata"
)

// visibleLake is the lake as one caller sees it, by their grants and settings.
type visibleLake struct {
	engine   *engine.Engine
	request  engine.Request
	mayWrite bool
}

func (s *sqlService) lakeOf(c *Caller) (metadata.Lake, error) {
	t, err := s.newTicket(c, query{})
	if err != nil {
		return nil, err
	}
	return visibleLake{s.engine, s.requestOf(t, c, nil), s.writable && !c.ReadOnly}, nil
}

func (l visibleLake) Schemas(ctx context.Context) ([]string, error) {
	return l.engine.Schemas(ctx, l.request)
}

func (l visibleLake) Tables(ctx context.Context) ([]metadata.Table, error) {
	found, err := l.engine.Tables(ctx, l.request)
	tables := make([]metadata.Table, len(found))
	for i, table := range found {
		tables[i] = metadata.Table(table)
	}
	return tables, err
}

func (l visibleLake) Fields(ctx context.Context, table metadata.Table) ([]vector.Field, error) {
	fields, err := l.engine.Fields(ctx, l.request, engine.Table(table))
	return fields, engine.UnlessUnreadable(err)
}

func (l visibleLake) MayWrite() bool { return l.mayWrite }
