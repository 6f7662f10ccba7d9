package consumer

import (
	"errors"
	"strings"

	pb "github.com/substrait-io/substrait-protobuf/go/substraitpb"

	"flightd/internal/fault"
	"flightd/substrait/internal/functions"
)

// reading is one way to count the fields of a plan's relations. The zero value
// is the specification's. A producer's version does not always say which of its
// releases wrote a plan, so there may be several to try.
type reading struct {
	// expressionsOnly makes a project output its expressions without its input.
	// A plan with an emit on any project is never meant so.
	expressionsOnly bool
	// noSetIndex leaves out the last field of an aggregate with several grouping sets.
	noSetIndex bool
}

var (
	// errMisfit marks a position or a number of names that a relation does not have.
	errMisfit = errors.New("the plan does not fit together")
	// errOtherReading ends a reading that the plan turns out not to follow.
	errOtherReading = errors.New("the plan follows another reading")
)

func misfitf(format string, args ...any) error {
	return fault.Invalidf("%w: "+format, append([]any{errMisfit}, args...)...)
}

var producerNames = map[string]functions.Producer{
	"duckdb": functions.DuckDB, "datafusion": functions.DataFusion, "ibis-substrait": functions.Ibis, "isthmus": functions.Isthmus,
}

func producerOf(source *pb.Plan) functions.Producer {
	return producerNames[strings.ToLower(source.GetVersion().GetProducer())]
}

// The first minor versions of Substrait with which...
const (
	duckDBEmits     = 54 // ...DuckDB always follows the rule for projects
	countIsOptional = 63 // ...a fetch tells a count of zero from none
)

func isBefore(source *pb.Plan, minor uint32) bool {
	return source.GetVersion().GetMajorNumber() == 0 && source.GetVersion().GetMinorNumber() < minor
}

// readingsOf lists the readings to try, the specification's last. Each other
// one gives relations fewer fields, so a plan that follows the specification
// soon refers to a field that it lacks.
func readingsOf(source *pb.Plan) []reading {
	switch producer := producerOf(source); {
	case producer == functions.DataFusion:
		return []reading{{expressionsOnly: true, noSetIndex: true}, {noSetIndex: true}, {}}
	case producer == functions.DuckDB && isBefore(source, duckDBEmits):
		return []reading{{expressionsOnly: true}, {}}
	case producer == functions.Isthmus || source.GetVersion() == nil: // as older Isthmus has it
		return []reading{{noSetIndex: true}, {}}
	}
	return []reading{{}}
}

// missingCountIsZero reports whether a fetch without a count is LIMIT 0. These
// producers always set one, and protobuf used to leave a zero out.
func (b *binder) missingCountIsZero() bool {
	return b.producer != functions.AnyProducer && isBefore(b.source, countIsOptional)
}
