// Package system holds the functions that tell about the session, and those
// whose results are random.
package system

import (
	"math/rand/v2"
	"strings"
	"time"

	"github.com/google/uuid"

	"flightd/internal/function/cast"
	"flightd/internal/function/kernel"
	"flightd/internal/function/registry"
	"flightd/internal/plan"
	"flightd/internal/release"
	"flightd/internal/vector"
)

func init() {
	fn := registry.Fn
	registry.Define("random", fn(vector.Float64).Varies().Runs(kernel.Scalars(func(*kernel.Row) float64 { return rand.Float64() })))
	registry.Define("uuid uuidv4 gen_random_uuid", fn(vector.UUID).Varies().Runs(newUUIDs(uuid.NewRandom)))
	registry.Define("uuidv7", fn(vector.UUID).Varies().Runs(newUUIDs(uuid.NewV7)))
	registry.Define("error", fn(vector.Null, vector.Text).MayFail().Runs(kernel.Scalars(func(r *kernel.Row) bool {
		r.Failf("%s", r.Text(0))
		return false
	})))
	registry.Define("typeof", fn(vector.Text, registry.Any).Means(func(args []plan.Expr) (plan.Expr, error) {
		return registry.Text(args[0].Type().String()), nil
	}))
	registry.Define("pg_typeof", fn(vector.Text, registry.Any).Means(func(args []plan.Expr) (plan.Expr, error) {
		return registry.Text(strings.ToLower(args[0].Type().String())), nil
	}))
	registry.Define("version", fn(vector.Text).Means(func([]plan.Expr) (plan.Expr, error) {
		return registry.Text("v" + release.Version), nil
	}))
	registry.Define("uuid_extract_version", fn(vector.Uint32, vector.UUID).Runs(kernel.Scalars(func(r *kernel.Row) uint32 {
		return uint32(uuid.UUID(r.Bytes(0)).Version())
	})))
	registry.Define("uuid_extract_timestamp", fn(vector.TimestampTZ, vector.UUID).MayFail().Runs(kernel.Scalars(func(r *kernel.Row) int64 {
		id := uuid.UUID(r.Bytes(0))
		if id.Version() != 7 {
			r.Failf("the UUID %s is not of version 7, and holds no timestamp", id)
		}
		return time.Unix(id.Time().UnixTime()).UnixMicro()
	})))
	registry.Define("cast_to_type", fn(nil, registry.Any, registry.Any).Means(func(args []plan.Expr) (plan.Expr, error) {
		return cast.To(args[0], args[1].Type(), false)
	}))
	defineName("current_user user session_user current_role", func(env *kernel.Env) string { return env.User })
	defineName("current_database current_catalog database", func(env *kernel.Env) string { return env.Catalog })
	registry.Define("current_schemas", fn(vector.ListOf(vector.Text), vector.Bool).Means(registry.Macro(func(b *registry.Builder, _ []plan.Expr) plan.Expr {
		return b.Call("list_value", b.Call("current_schema"))
	})))
	defineName("current_schema", func(env *kernel.Env) string { return env.Schema })
}

func defineName(names string, get func(*kernel.Env) string) {
	registry.Define(names, registry.Fn(vector.Text).Runs(kernel.Strings(func(r *kernel.Row, dst []byte) []byte {
		return append(dst, get(r.Env)...)
	})))
}

func newUUIDs(next func() (uuid.UUID, error)) kernel.Prepare {
	return kernel.Strings(func(r *kernel.Row, dst []byte) []byte {
		id, err := next()
		r.Check(err)
		return append(dst, id[:]...)
	})
}
