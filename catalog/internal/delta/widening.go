package delta

import (
	"encoding/json"
	"regexp"
	"slices"

	"flightd/internal/fault"
	"flightd/internal/vector"
)

func (p *protocol) widensTypes() bool {
	return slices.Contains(p.ReaderFeatures, "typeWidening") || slices.Contains(p.ReaderFeatures, "typeWidening-preview")
}

// checkTypeChanges refuses a change that the protocol does not list, since its
// writer may convert the older files otherwise than a cast does.
func checkTypeChanges(text json.RawMessage) error {
	var changes []struct {
		From string `json:"fromType"`
		To   string `json:"toType"`
	}
	if err := json.Unmarshal(text, &changes); err != nil {
		return fault.Corruptf("its delta.typeChanges: %w", err)
	}
	for _, change := range changes {
		if change.From == "void" || anyText.MatchString(change.From) && anyText.MatchString(change.To) {
			continue // no stored value changes
		}
		from, _ := primitive(change.From) // without a Type on failure
		to, _ := primitive(change.To)
		if from.Type == nil || to.Type == nil || !isWidening(from.Type, to.Type) {
			return fault.Unsupportedf("the Delta type change from %q to %q", change.From, change.To)
		}
	}
	return nil
}

var anyText = regexp.MustCompile(`^(string|char|varchar)\b`)

func isWidening(from, to *vector.Type) bool {
	switch {
	case from.IsInteger() && to.IsInteger():
		return from.Width() <= to.Width()
	case from.IsInteger() && to.Kind == vector.KindFloat64:
		return from.Kind != vector.KindInt64
	case from.Kind == vector.KindInt64 && to.Kind == vector.KindDecimal:
		return to.Precision-to.Scale >= 20
	case from.IsInteger() && to.Kind == vector.KindDecimal:
		return to.Precision-to.Scale >= 10
	case from.Kind == vector.KindDecimal && to.Kind == vector.KindDecimal:
		return to.Scale >= from.Scale && to.Precision-to.Scale >= from.Precision-from.Scale
	}
	return from.Equal(to) || from.Kind == vector.KindFloat32 && to.Kind == vector.KindFloat64 || from.Kind == vector.KindDate && to.Equal(vector.Timestamp)
}
