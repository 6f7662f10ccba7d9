package engine

import (
	"context"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/substrait"
)

// BindPlan implements sql.PlanBinder.
func (r *resolver) BindPlan(ctx context.Context, encoded []byte) (*plan.Query, error) {
	decoded, err := substrait.Decode(encoded)
	if err != nil {
		return nil, err
	}
	query, parameters, err := substrait.Bind(ctx, decoded, substrait.Options{Catalog: r, Env: r.env})
	if err == nil && len(parameters) > 0 {
		return nil, fault.Unsupportedf("dynamic parameters in a plan within SQL")
	}
	return query, err
}
