package transform

import (
	"fmt"
	"strings"

	"flightd/internal/plan"
	"flightd/internal/vector"
)

// tracer carries each record's number from the reads of the input up to the
// result. That succeeds exactly if every row of the result comes from one
// record alone, and so does not depend on where batches end.
//
//	Project id, sku            Project id, sku, record
//	  Unnest items       =>      Unnest items
//	    Scan __input__             Scan __input__: ..., record
type tracer struct {
	input  *input
	traced map[*plan.Shared]bool
}

// acrossRecords names the operator at which a tracer has to stop.
type acrossRecords string

func (a acrossRecords) Error() string { return string(a) }

// trace returns the node's column of record numbers, or nil if it does not read the input.
func (t *tracer) trace(node plan.Node) (*plan.Column, error) {
	if err := t.checkSubqueries(node); err != nil {
		return nil, err
	}
	switch node := node.(type) {
	case *plan.Read:
		if node.Table != plan.Table(t.input) {
			return nil, nil
		}
		number := newNumber()
		node.Columns = append(node.Columns, plan.ReadColumn{Column: number, Field: t.input.numberField()})
		return number, nil
	case *plan.Reference:
		if !t.traced[node.Shared] {
			return nil, nil
		}
		node.Columns = append(node.Columns, newNumber())
		return node.Columns[len(node.Columns)-1], nil
	case *plan.With:
		traced, err := t.traceRelation(&node.Definition)
		if t.traced[node.Shared] = traced; err != nil {
			return nil, err
		}
		return t.trace(node.Body)
	case *plan.Project:
		number, err := t.trace(node.Input)
		if number != nil {
			node.Items = append(node.Items, plan.Keep(number)...)
		}
		return number, err
	case *plan.Filter, *plan.Unnest:
		return t.trace(*node.Inputs()[0])
	case *plan.Join:
		return t.traceJoin(node)
	case *plan.Union:
		return t.traceUnion(node)
	}
	for _, child := range node.Inputs() {
		if number, err := t.trace(*child); err != nil {
			return nil, err
		} else if number != nil {
			return nil, acrossRecords(operatorName(node))
		}
	}
	return nil, nil
}

func newNumber() *plan.Column { return plan.NewColumn(numberName, vector.Int32) }

func (t *tracer) traceRelation(relation *plan.Relation) (bool, error) {
	number, err := t.trace(relation.Node)
	if number != nil {
		relation.Columns = append(relation.Columns[:len(relation.Columns):len(relation.Columns)], number)
	}
	return number != nil, err
}

func (t *tracer) checkSubqueries(node plan.Node) (err error) {
	for _, e := range node.Exprs() {
		plan.Contains(*e, func(part plan.Expr) bool {
			if subquery, ok := part.(*plan.Subquery); ok && err == nil {
				var number *plan.Column
				if number, err = t.trace(subquery.Plan); number != nil {
					err = acrossRecords("a subquery")
				}
			}
			return err != nil
		})
	}
	return err
}

func (t *tracer) traceJoin(join *plan.Join) (*plan.Column, error) {
	left, err := t.trace(join.Left)
	if err != nil {
		return nil, err
	}
	right, err := t.trace(join.Right)
	keepsUnmatchedRight := join.Kind == plan.RightJoin || join.Kind == plan.FullJoin
	switch {
	case err != nil || left == nil && right == nil:
		return nil, err
	case left != nil && right != nil:
		return nil, acrossRecords("a self-join")
	case left != nil && !keepsUnmatchedRight:
		return left, nil
	case right != nil && join.AsOf == nil && (join.Kind == plan.InnerJoin || join.Kind == plan.RightJoin):
		return right, nil
	}
	return nil, acrossRecords("a join that decides about another table's rows")
}

func (t *tracer) traceUnion(union *plan.Union) (*plan.Column, error) {
	count := 0
	for i := range union.Branches {
		if traced, err := t.traceRelation(&union.Branches[i]); err != nil {
			return nil, err
		} else if traced {
			count++
		}
	}
	if count == 0 {
		return nil, nil
	} else if count < len(union.Branches) {
		return nil, acrossRecords("a union with other rows")
	}
	number := newNumber()
	union.Columns = append(union.Columns[:len(union.Columns):len(union.Columns)], number)
	return number, nil
}

func operatorName(node plan.Node) string {
	switch node.(type) {
	case *plan.Aggregate:
		return "an aggregate or DISTINCT"
	case *plan.Window:
		return "a window function"
	case *plan.Sort:
		return "ORDER BY"
	case *plan.Recursive:
		return "a recursive query"
	}
	return strings.ToUpper(strings.TrimPrefix(fmt.Sprintf("%T", node), "*plan."))
}
