package client

import (
	"context"
	"time"

	"github.com/apache/arrow-go/v18/arrow"

	"flightd/internal/engine"
	"flightd/internal/fault"
)

// local is a session on an engine in this process.
type local struct {
	engine   *engine.Engine
	settings engine.Settings
	session  *engine.Session
}

// Open starts an engine on a lake.
func Open(ctx context.Context, config engine.Config) (Conn, error) {
	lake, err := engine.Open(ctx, config)
	if err != nil {
		return nil, err
	}
	return &local{engine: lake, settings: engine.Settings{}, session: lake.Sessions(time.Hour)()}, nil
}

func (l *local) Query(ctx context.Context, s Statement) (*Result, error) {
	planned, err := l.engine.Prepare(ctx, engine.Request{
		SQL: s.SQL, Plan: s.Plan, Explain: s.Explain, Settings: l.settings, Now: time.Now(),
		MayWrite: true, Session: func(bool) *engine.Session { return l.session },
	})
	if err != nil {
		return nil, err
	}
	if count := len(planned.ParameterTypes); count > 0 {
		return nil, fault.Invalidf("the statement takes %d parameters, and none were bound", count)
	}
	if change := planned.Change; change != nil {
		if l.settings[change.Name] = change.Value; change.Reset {
			delete(l.settings, change.Name)
		}
	}
	if planned.HasEffect() { // which happens now, as on a server
		_, err := planned.Apply(ctx, nil)
		return &Result{Schema: planned.Schema, Each: func(context.Context, func(arrow.RecordBatch) error) error { return nil }}, err
	}
	return &Result{Schema: planned.Schema, Each: func(ctx context.Context, visit func(arrow.RecordBatch) error) error {
		return planned.Run(ctx, func(record arrow.RecordBatch) error {
			defer record.Release()
			return visit(record)
		})
	}}, nil
}

func (l *local) Close() { l.engine.Close() }
