package substrait

import (
	"slices"

	"github.com/substrait-io/substrait-protobuf/go/substraitpb"
	"github.com/substrait-io/substrait-protobuf/go/substraitpb/extensions"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/known/anypb"

	"flightd/internal/fault"
	"flightd/substrait/internal/subfields"
	"flightd/substrait/internal/wire"
)

// StepKind is a way from a nested value to a part of it. Its number is that of
// its field in flightd.RequiredSubfieldsExtension.PathElement.
type StepKind int32

// The kinds of step. Gluten knows the first three.
const (
	Field     StepKind = 1  // the struct field named Text
	StringKey StepKind = 2  // the value of the map key Text
	LongKey   StepKind = 3  // the value of the map key Number, or that element of a list, from 1
	Every     StepKind = 16 // every element of a list, or every value of a map with its key
	Keys      StepKind = 17 // a map's keys without their values; ends a path
	Size      StepKind = 18 // the number of a map's or list's entries; ends a path
	Presence  StepKind = 19 // whether the value is null; ends a path
	CastKey   StepKind = 20 // the value of the map key that Text is cast to, such as a date
)

// Step is one element of a path.
type Step struct {
	Kind   StepKind
	Text   string
	Number int64
}

// Subfield is a part of a column, with everything below it.
type Subfield struct {
	Column string
	Path   []Step
}

// SetRequiredSubfields makes a read's enhancement say that only these parts of
// their columns may be read: other map keys vanish, and other struct fields are
// null. It replaces an earlier declaration, and with no subfields removes it. It
// fails if the read has another enhancement. The paths are checked against the
// table when the plan runs.
func SetRequiredSubfields(read *substraitpb.ReadRel, required ...Subfield) error {
	if _, err := subfields.Find(read.GetAdvancedExtension()); err != nil {
		return err
	}
	extension, columns := &subfields.Extension{}, map[string]*subfields.Column{}
	for _, subfield := range required {
		if columns[subfield.Column] == nil {
			columns[subfield.Column] = &subfields.Column{Column: subfield.Column}
			extension.Columns = append(extension.Columns, columns[subfield.Column])
		}
		path, err := encodePath(subfield.Path)
		if err != nil {
			return err
		}
		columns[subfield.Column].Subfields = append(columns[subfield.Column].Subfields, path)
	}
	advanced := &extensions.AdvancedExtension{Optimization: slices.DeleteFunc(
		slices.Clone(read.GetAdvancedExtension().GetOptimization()),
		func(packed *anypb.Any) bool { return wire.Holds(packed, extension) })}
	if len(required) > 0 {
		var err error
		if advanced.Enhancement, err = anypb.New(extension); err != nil {
			return fault.Invalidf("required subfields: %v", err)
		}
	}
	read.AdvancedExtension = advanced
	return nil
}

func encodePath(steps []Step) (*subfields.Subfield, error) {
	path := &subfields.Subfield{}
	for _, step := range steps {
		element := &subfields.Element{}
		message := element.ProtoReflect()
		switch field := message.Descriptor().Fields().ByNumber(protoreflect.FieldNumber(step.Kind)); {
		case field == nil:
			return nil, fault.Invalidf("there is no kind of step %d", step.Kind)
		case field.Kind() == protoreflect.StringKind:
			message.Set(field, protoreflect.ValueOfString(step.Text))
		case field.Kind() == protoreflect.Int64Kind:
			message.Set(field, protoreflect.ValueOfInt64(step.Number))
		default:
			message.Mutable(field)
		}
		path.Elements = append(path.Elements, element)
	}
	return path, nil
}

// RequiredSubfields returns what a read declares with flightd's extension or
// with Gluten's, as its enhancement or else as an optimization. Columns that it
// does not name are read whole. It fails if the read has another enhancement.
func RequiredSubfields(read *substraitpb.ReadRel) ([]Subfield, error) {
	columns, err := subfields.Find(read.GetAdvancedExtension())
	var required []Subfield
	for _, column := range columns {
		for _, path := range column.GetSubfields() {
			subfield := Subfield{Column: column.GetColumn()}
			for _, element := range path.GetElements() {
				subfield.Path = append(subfield.Path, decodeStep(element))
			}
			required = append(required, subfield)
		}
	}
	return required, err
}

func decodeStep(element *subfields.Element) Step {
	step := Step{Text: element.GetField() + element.GetStringKey() + element.GetCastKey(), Number: element.GetLongKey()}
	for field := range element.ProtoReflect().Range {
		step.Kind = StepKind(field.Number())
	}
	return step
}
