package engine

import (
	"slices"
	"strings"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/plan"
)

// temporaryName returns a name's last part, and whether the whole can stand for
// a temporary table: NAME, temp.NAME, lake.temp.NAME or DuckDB's temp.main.NAME.
func temporaryName(name []string) (string, bool) {
	last := len(name) - 1
	qualifier := strings.ToLower(strings.Join(name[:last], "."))
	const temp = catalog.TemporarySchema
	return name[last], slices.Contains([]string{"", temp, CatalogName + "." + temp, temp + "." + DefaultSchema}, qualifier)
}

func titleOf(table *catalog.MemoryTable) string { return table.Name()[1] }

// findTemporary returns the session's table of a name in any letter case, or else a new name.
func (r *resolver) findTemporary(name string) (table Table, exists bool) {
	i := names.Find(r.temporary, name, titleOf)
	if i >= 0 {
		name = titleOf(r.temporary[i])
	}
	return Table{Schema: catalog.TemporarySchema, Name: name}, i >= 0
}

// temporaryTable is nil for what is in the lake.
func (r *resolver) temporaryTable(table Table) *catalog.MemoryTable {
	for _, each := range r.temporary {
		if table == (Table{Schema: catalog.TemporarySchema, Name: titleOf(each)}) {
			return each
		}
	}
	return nil
}

func (r *resolver) readTemporary(table Table, at plan.TimeTravel) (plan.Node, error) {
	if at != (plan.TimeTravel{}) {
		return nil, fault.Unsupportedf("time travel in the temporary table %s", table)
	}
	rows := r.temporaryTable(table)
	return plan.NewRead(rows), r.pin("temporary table "+table.String(), rows.Version())
}
