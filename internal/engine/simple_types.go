package engine

import (
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// simpleType is what the setting simple_types makes of a type, for tools such
// as Grafana that read few of Arrow's.
func simpleType(t *vector.Type) *vector.Type {
	switch {
	case t.Kind == vector.KindTimestamp || t.Kind == vector.KindDate:
		return vector.TimestampOf(vector.Nano, t.Zoned)
	case t.Kind == vector.KindDecimal:
		return vector.Float64
	case t.Kind == vector.KindTime || t.Kind == vector.KindInterval || t.Kind == vector.KindBlob:
		return vector.Text
	case t.IsNested():
		return vector.JSON
	}
	return t
}

func simplifyTypes(query *plan.Query) error {
	project := &plan.Project{Input: query.Node}
	for _, column := range query.Columns {
		simple, err := function.Cast(column, simpleType(column.Type()), false)
		if err != nil {
			return err
		}
		project.Items = append(project.Items, plan.Assign(column.Name, simple))
	}
	query.Relation = plan.Relation{Node: project, Columns: project.Outputs()}
	return nil
}
