package plan

import (
	"slices"
	"strconv"
	"strings"

	"flightd/internal/names"
	"flightd/internal/vector"
)

// StepKind is a way from a nested value to a part of it.
type StepKind uint8

// The kinds of step. The last three end a path.
const (
	FieldStep    StepKind = iota // a struct's field
	KeyStep                      // the value of one key of a map, a variant, or a list of key and value structs
	IndexStep                    // one element of a list or a variant
	EveryStep                    // every element of a list, or every value of a map with its key
	KeysStep                     // a map's keys without their values
	SizeStep                     // how many entries a map or list has
	PresenceStep                 // whether the value is NULL
)

// Step is one element of a path.
type Step struct {
	Kind  StepKind
	Field string       // as the type spells it
	Key   vector.Value // of the map's key type, and not NULL
	Index int64        // from 1
}

// Path leads from a column to a part of it, and covers all below that part.
// The empty path is the whole column.
type Path []Step

// Equal reports whether two steps lead to the same part.
func (s Step) Equal(t Step) bool {
	return s.Kind == t.Kind && s.Field == t.Field && s.Index == t.Index &&
		(s.Kind != KeyStep || s.Key.Compare(t.Key) == 0)
}

// HasPrefix reports whether p starts with the steps of prefix.
func (p Path) HasPrefix(prefix Path) bool {
	return len(p) >= len(prefix) && slices.EqualFunc(p[:len(prefix)], prefix, Step.Equal)
}

// String spells the path as it would follow a column's name, such as ['k'].x.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		switch step.Kind {
		case FieldStep:
			text.WriteString("." + names.Quote(step.Field))
		case KeyStep:
			text.WriteString("[" + formatValue(step.Key) + "]")
		case IndexStep:
			text.WriteString("[" + strconv.FormatInt(step.Index, 10) + "]")
		case EveryStep:
			text.WriteString("[*]")
		case KeysStep:
			text.WriteString("[keys]")
		case SizeStep:
			text.WriteString("[size]")
		case PresenceStep:
			text.WriteString("[null?]")
		}
	}
	return text.String()
}

// PathOf recognizes an expression that a scan can produce by itself: a column,
// followed by fields, constant keys and constant positions, and perhaps ended
// by cardinality (SizeStep) or by IS NULL of a nested value (PresenceStep).
func PathOf(e Expr) (*Column, Path, bool) {
	var path Path
	for {
		switch part := e.(type) {
		case *Column:
			slices.Reverse(path)
			return part, path, true
		case *Call:
			step, ok := StepOf(part)
			if !ok {
				return nil, nil, false
			}
			path, e = append(path, step), part.Args[0]
		default:
			return nil, nil, false
		}
	}
}

// StepOf returns the step that a call takes into its first argument.
func StepOf(call *Call) (Step, bool) {
	switch call.Name {
	case FuncCardinality:
		return Step{Kind: SizeStep}, true
	case FuncIsNull:
		return Step{Kind: PresenceStep}, call.Args[0].Type().IsNested()
	case FuncField, FuncMapValue, FuncEntriesValue, FuncListElement, FuncVariantPart:
	default:
		return Step{}, false
	}
	literal, ok := call.Args[1].(*Literal)
	if !ok || literal.Value.Null {
		return Step{}, false
	}
	switch value := literal.Value; {
	case call.Name == FuncField:
		name := call.Args[0].Type().Fields[value.Int].Name
		return Step{Kind: FieldStep, Field: name}, name != ""
	case call.Name == FuncListElement, call.Name == FuncVariantPart && value.Type.IsInteger():
		return Step{Kind: IndexStep, Index: value.Int}, value.Int > 0
	default:
		return Step{Kind: KeyStep, Key: value}, !value.Type.IsNested()
	}
}

func formatValue(value vector.Value) string {
	t := value.Type
	if value.Null || t.IsNumber() || t.IsNested() || t.Kind == vector.KindBool {
		return value.String()
	}
	quoted := "'" + strings.ReplaceAll(value.String(), "'", "''") + "'"
	if t.Kind == vector.KindText {
		return quoted
	}
	return t.Kind.String() + " " + quoted
}
