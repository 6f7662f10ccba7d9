package substrait_test

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"flightd/internal/fault"
	"flightd/internal/plan"
	"flightd/internal/testenv"
	"flightd/internal/vector"
	"flightd/substrait"
)

// checkPlan demands a classified error, or a sound query that can be written and read again.
func checkPlan(t *testing.T, data []byte) {
	t.Helper()
	query, err := bind(t, data)
	if err != nil {
		if fault.KindOf(err) == fault.Internal {
			t.Fatalf("%v\n%s", err, stackOf(err))
		}
		return
	}
	if err := plan.Verify(query); err != nil {
		t.Fatalf("%v\n%s", err, plan.Format(query))
	}
	written, err := substrait.Write(query)
	if err != nil {
		if fault.KindOf(err) != fault.Unsupported {
			t.Fatalf("%v\n%s%s", err, plan.Format(query), stackOf(err))
		}
		return
	}
	again, _, err := substrait.Bind(t.Context(), written, substrait.Options{})
	if err != nil && fault.KindOf(err) != fault.Exhausted {
		t.Fatalf("%v\n%s", err, plan.Format(query))
	}
	if err == nil && !vector.StructOf(again.Fields()...).Equal(vector.StructOf(query.Fields()...)) {
		t.Fatalf("the result was %v, and is now %v", query.Fields(), again.Fields())
	}
}

func stackOf(err error) []byte {
	if known, ok := errors.AsType[*fault.Error](err); ok {
		return known.Stack
	}
	return nil
}

// seedPlans returns real plans in binary, in a fixed order.
func seedPlans(t testing.TB) (seeds [][]byte) {
	t.Helper()
	files := sharedFiles(t, "datafusion/test_plans", "*.json")
	maps.Copy(files, sharedFiles(t, "substrait-compliance/tpch/plans", "q[012][124].bin"))
	maps.Copy(files, sharedFiles(t, "substrait-consumer-testing/function", "*/*-duckdb_plan.json"))
	for _, name := range slices.Sorted(maps.Keys(files)) {
		decoded, err := substrait.Decode(files[name])
		if err != nil {
			t.Fatalf("%s: %v", name, err)
		}
		seed, err := proto.Marshal(decoded)
		if err != nil {
			t.Fatal(err)
		}
		seeds = append(seeds, seed)
	}
	return seeds
}

func FuzzPlan(f *testing.F) {
	f.Add([]byte(planOf(project(call(0, field(0), field(1))), "add")))
	for _, seed := range seedPlans(f) {
		f.Add(seed)
	}
	f.Fuzz(checkPlan)
}

// Changed bytes rarely get past the decoder, so this changes messages instead.
func TestDamagedPlans(t *testing.T) {
	rounds, seeds := 2000, seedPlans(t)
	if testenv.Full() {
		rounds *= 20
	}
	for round := range rounds {
		random := rand.New(rand.NewPCG(1, uint64(round)))
		damaged, _ := substrait.Decode(seeds[random.IntN(len(seeds))])
		for range 1 + random.IntN(3) {
			parts := messagesOf(nil, damaged.ProtoReflect())
			damage(random, parts[random.IntN(len(parts))], parts, 0)
		}
		data, err := proto.Marshal(damaged)
		if err != nil {
			t.Fatal(err)
		}
		t.Run("", func(t *testing.T) { checkPlan(t, data) })
	}
}

func messagesOf(found []protoreflect.Message, message protoreflect.Message) []protoreflect.Message {
	found = append(found, message)
	fields := message.Descriptor().Fields()
	for i := range fields.Len() {
		switch field := fields.Get(i); {
		case field.Message() == nil || !message.Has(field):
		case field.IsList():
			for j := range message.Get(field).List().Len() {
				found = messagesOf(found, message.Get(field).List().Get(j).Message())
			}
		default:
			found = messagesOf(found, message.Get(field).Message())
		}
	}
	return found
}

var damageWords = strings.Fields(`add divide modulus power round abs sum avg count median quantile product lead nth_value between
	coalesce nullif least concat like substring regexp_replace extract transform any_match index_in sort round_temporal
	bitwise_and shift_left strptime_timestamp cardinality YEAR ERROR SATURATE overflow a`)

// damage clears one field, or gives it a random value or a copy of another part of the plan.
func damage(random *rand.Rand, message protoreflect.Message, parts []protoreflect.Message, depth int) {
	fields := message.Descriptor().Fields()
	if fields.Len() == 0 || depth > 4 {
		return
	}
	field := fields.Get(random.IntN(fields.Len()))
	if random.IntN(6) == 0 {
		message.Clear(field)
		return
	}
	value := message.NewField(field)
	if field.IsList() {
		value = value.List().NewElement()
	}
	n := random.IntN(14) - 2
	switch field.Kind() { // the others keep their zero value
	case protoreflect.Int32Kind:
		value = protoreflect.ValueOfInt32(int32(n))
	case protoreflect.Int64Kind:
		value = protoreflect.ValueOfInt64(int64(n))
	case protoreflect.Uint32Kind:
		value = protoreflect.ValueOfUint32(uint32(n))
	case protoreflect.EnumKind:
		value = protoreflect.ValueOfEnum(protoreflect.EnumNumber(n))
	case protoreflect.StringKind:
		value = protoreflect.ValueOfString(damageWords[random.IntN(len(damageWords))])
	case protoreflect.MessageKind:
		alike := slices.DeleteFunc(slices.Clone(parts), func(part protoreflect.Message) bool { return part.Descriptor() != field.Message() })
		if len(alike) > 0 && n%4 != 0 {
			value = protoreflect.ValueOfMessage(proto.Clone(alike[random.IntN(len(alike))].Interface()).ProtoReflect())
			break
		}
		for range 4 {
			damage(random, value.Message(), parts, depth+1)
		}
	}
	if field.IsList() {
		message.Mutable(field).List().Append(value)
	} else {
		message.Set(field, value)
	}
}
