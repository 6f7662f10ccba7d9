package sql

import (
	"fmt"

	"github.com/sqlc-dev/darkwing/ast"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/vector"
)

// query binds a SELECT or a set operation, with its WITH clause.
func (s scope) query(node ast.QueryNode) (*plan.Query, error) {
	defer s.leave()
	if err := s.enter(); err != nil {
		return nil, err
	}
	return s.withCTEs(node, func(s scope) (*plan.Query, error) {
		switch node := node.(type) {
		case *ast.SelectNode:
			return s.selectQuery(node)
		case *ast.SetOperationNode:
			return s.setOperation(node)
		}
		return nil, fault.Unsupportedf("INSERT, UPDATE, DELETE and COPY in a WITH clause")
	})
}

func (s scope) setOperation(node *ast.SetOperationNode) (*plan.Query, error) {
	branches, err := mapEach(node.Inputs, s.query)
	if err != nil {
		return nil, err
	}
	names, rows, err := s.lineUp(branches, node.SetOpType)
	if err != nil {
		return nil, s.at(node, err)
	}
	types := make([]*vector.Type, len(names))
	for column := range types {
		types[column] = vector.Null
		for _, row := range rows {
			if types[column], err = unionType(types[column], row[column].Type()); err != nil {
				return nil, s.at(node, fmt.Errorf("in column %q of %s: %w", names[column], node.SetOpType, err))
			}
		}
	}
	relations := make([]plan.Relation, len(branches))
	for i, branch := range branches {
		if relations[i], err = conform(branch.Node, names, rows[i], types); err != nil {
			return nil, s.at(node, err)
		}
	}
	result := &plan.Query{Relation: combine(relations, node.SetOpType, node.SetOpAll), Names: names}
	if len(node.Modifiers) == 0 {
		return result, nil
	}
	return s.modifyResult(result, branches, node)
}

// lineUp returns the result's names, and what each branch has for each of them.
func (s scope) lineUp(branches []*plan.Query, kind ast.SetOperationType) (names []string, rows [][]plan.Expr, err error) {
	if kind == ast.SetOpUnionByName {
		return s.lineUpByName(branches)
	}
	names = branches[0].Names
	for _, branch := range branches {
		if len(branch.Columns) != len(names) {
			return nil, nil, fault.Invalidf("one side of %s has %d columns, and another %d", kind, len(names), len(branch.Columns))
		}
		rows = append(rows, plan.AsExprs(branch.Columns))
	}
	return names, rows, nil
}

func (s scope) lineUpByName(branches []*plan.Query) (names []string, rows [][]plan.Expr, err error) {
	positions := map[string]int{}
	for _, branch := range branches {
		for _, name := range branch.Names {
			if _, known := positions[fold(name)]; !known {
				positions[fold(name)], names = len(names), append(names, name)
			}
		}
	}
	if err := s.spend(len(names) * len(branches)); err != nil {
		return nil, nil, err
	}
	for _, branch := range branches {
		row := make([]plan.Expr, len(names))
		for i := range row {
			row[i] = null
		}
		for i, name := range branch.Names {
			slot := &row[positions[fold(name)]]
			if *slot != plan.Expr(null) {
				return nil, nil, fault.Invalidf("a side of UNION BY NAME has two columns named %q", name)
			}
			*slot = branch.Columns[i]
		}
		rows = append(rows, row)
	}
	return names, rows, nil
}

// conform makes columns of the given types from values over node's columns.
func conform(node plan.Node, names []string, values []plan.Expr, types []*vector.Type) (plan.Relation, error) {
	items := make([]plan.Assignment, len(values))
	computes := false
	for i, value := range values {
		cast, err := function.Cast(value, types[i], false)
		if err != nil {
			return plan.Relation{}, fmt.Errorf("in column %q: %w", names[i], err)
		}
		if column, ok := cast.(*plan.Column); ok {
			items[i] = plan.Assignment{Column: column, Expr: column}
		} else {
			items[i], computes = plan.Assign(names[i], cast), true
		}
	}
	if computes {
		node = &plan.Project{Input: node, Items: items}
	}
	return plan.Relation{Node: node, Columns: plan.Assigned(items)}, nil
}

func combine(relations []plan.Relation, kind ast.SetOperationType, all bool) plan.Relation {
	switch kind {
	case ast.SetOpIntersect:
		return plan.Intersect(relations[0], relations[1], all)
	case ast.SetOpExcept:
		return plan.Except(relations[0], relations[1], all)
	}
	union := plan.UnionAll(relations...)
	if !all {
		union.Node = plan.Distinct(union.Node, union.Columns)
	}
	return union
}

// modifyResult applies ORDER BY and LIMIT to a set operation, whose columns go
// by their names in any branch.
func (s scope) modifyResult(result *plan.Query, branches []*plan.Query, node *ast.SetOperationNode) (*plan.Query, error) {
	from, err := sourceOf(result, "", nil)
	if err != nil {
		return nil, err
	}
	s = s.selecting(from)
	for i, column := range result.Columns {
		s.block.items = append(s.block.items, &item{name: result.Names[i], value: column})
	}
	if node.SetOpType == ast.SetOpUnionByName {
		branches = []*plan.Query{result}
	}
	for _, branch := range branches {
		for i, name := range branch.Names {
			if _, taken := s.block.outputs[fold(name)]; !taken {
				s.block.outputs[fold(name)] = i
			}
		}
	}
	s.block.ordersByText = true
	return s.finish(node.Modifiers)
}
