package console

import (
	"context"
	"time"

	"flightd/internal/engine/activity"
)

// endedQueries is how many are listed beside those that run.
const endedQueries = 100

type listedQuery struct {
	ID        string         `json:"id"`
	User      string         `json:"user"`
	State     activity.State `json:"state"`
	Started   time.Time      `json:"started"`
	Seconds   float64        `json:"seconds"`
	Rows      int64          `json:"rows"`
	BytesRead int64          `json:"bytes_read"`
	Text      string         `json:"text"`
	Error     string         `json:"error,omitempty"`
}

// listQueries puts those that run first. It is no query itself, so asking every second lists nothing.
func listQueries(ctx context.Context, caller Caller, _ struct{}) ([]listedQuery, error) {
	e, _, err := caller.Engine()
	if err != nil {
		return nil, err
	}
	running, ended := []listedQuery{}, []listedQuery{}
	for _, r := range e.Queries(ctx) {
		query := listedQuery{r.ID, r.User, r.State, r.Started, r.Elapsed.Seconds(), r.Rows, r.BytesRead, r.Text, r.Error}
		if r.State != activity.Finished && r.State != activity.Failed && r.State != activity.Cancelled {
			running = append(running, query)
		} else if len(ended) < endedQueries {
			ended = append(ended, query)
		}
	}
	return append(running, ended...), nil
}

func cancel(ctx context.Context, caller Caller, in struct{ ID string }) (*struct{}, error) {
	e, _, err := caller.Engine()
	if err != nil {
		return nil, err
	}
	return nil, e.Cancel(ctx, in.ID)
}
