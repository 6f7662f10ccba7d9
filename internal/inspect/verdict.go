package inspect

import (
	"fmt"

	"flightd/internal/shred"
	"flightd/internal/vector"
)

const (
	// fewEntries are read in well under a millisecond in any layout.
	fewEntries = 1000
	// worthwhileGain is how many times fewer entries a key's read must touch.
	worthwhileGain = 1.5
)

// judge says whether to shred a map of type t, which is or lies in a column.
func (m *Map) judge(t *vector.Type, column Column, isView bool) {
	var slotted int64
	for _, count := range m.slotted {
		slotted += count
	}
	switch {
	case column.ShreddedFiles > 0 && column.ShreddedFiles == column.Files:
		m.Verdict = fmt.Sprintf("Shredded already, in up to %d slots.", column.Slots)
	case isView:
		m.Verdict = "Cannot be shredded here: inspect the table behind the view."
	case len(m.Path) > 1:
		m.Verdict = "Cannot be shredded: it lies within a struct."
	case shred.MapType(t) == nil:
		m.Verdict = fmt.Sprintf("Cannot be shredded: its keys are %s, not text.", t.Key())
	case m.Entries < fewEntries:
		m.Verdict = "Shredding would not pay: there are too few entries to matter."
	case len(m.slotted) == 0:
		m.Verdict = "Shredding would not pay: no key is frequent enough for a slot of its own."
	case t.Kind != vector.KindText && float64(m.Entries) < worthwhileGain*float64(m.slotted[0]):
		m.Verdict = "Shredding would not pay: most entries have the same key."
	default:
		m.Pays = true
		m.Verdict = fmt.Sprintf("Shredding would pay: %d keys, with %.0f%% of the entries, would get a slot of their own, "+
			"and a query for the most frequent would read %.0f%% of the entries.", len(m.slotted), m.percent(slotted), m.percent(m.slotted[0]))
		if t.Kind == vector.KindText {
			m.Verdict += " It would no longer parse JSON."
		}
		if column.ShreddedFiles > 0 {
			m.Verdict += fmt.Sprintf(" %d of %d files are shredded already.", column.ShreddedFiles, column.Files)
		}
	}
}

func (m *Map) percent(entries int64) float64 { return 100 * float64(entries) / float64(m.Entries) }
