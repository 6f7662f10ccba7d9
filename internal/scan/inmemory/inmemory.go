// Package inmemory answers a scan from rows that are already vectors.
package inmemory

import (
	"slices"

	"flightd/internal/fault"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/scan"
	"flightd/internal/vector"
)

// Scanner applies a request's paths and filters. It serves one lane.
type Scanner struct {
	request   scan.Request
	paths     []*function.Evaluator // nil for a whole field
	selectors []scan.Selector

	// Each has a vector for each column of the request.
	taken, kept []vector.Vector
	columns     []*vector.Vector
	part        vector.Batch
}

// NewScanner prepares a request for a table with the given fields. It leaves
// Subfields to whoever makes the vectors.
func NewScanner(fields []vector.Field, request scan.Request) (*Scanner, error) {
	n := len(request.Columns)
	s := &Scanner{
		request: request, paths: make([]*function.Evaluator, n),
		taken: make([]vector.Vector, n), kept: make([]vector.Vector, n), columns: make([]*vector.Vector, n),
	}
	if request.BatchRows <= 0 {
		s.request.BatchRows = vector.BatchRows
	}
	for i, column := range request.Columns {
		if len(column.Path) == 0 {
			continue
		}
		root := plan.NewColumn(fields[column.Field].Name, fields[column.Field].Type)
		path, err := follow(root, column.Path)
		if err == nil {
			s.paths[i], err = function.Compile(path, []*plan.Column{root}, nil)
		}
		if err != nil {
			return nil, err
		}
	}
	for _, filter := range request.Filters {
		selector, err := filter.NewSelector()
		if err != nil {
			return nil, err
		}
		s.selectors = append(s.selectors, selector)
	}
	return s, nil
}

// follow is the inverse of plan.PathOf.
func follow(e plan.Expr, path plan.Path) (_ plan.Expr, err error) {
	for _, step := range path {
		switch {
		case step.Kind == plan.FieldStep:
			e = plan.Field(e, vector.FindField(e.Type().Fields, step.Field))
		case step.Kind == plan.KeyStep && e.Type().Kind == vector.KindMap:
			e, err = function.Bind(plan.FuncMapValue, e, plan.Constant(step.Key))
		case step.Kind == plan.KeyStep:
			e, err = function.Bind(plan.FuncEntriesValue, e, plan.Constant(step.Key))
		case step.Kind == plan.IndexStep:
			e, err = function.Bind(plan.FuncListElement, e, plan.Constant(vector.IntValue(vector.Int64, step.Index)))
		case step.Kind == plan.SizeStep:
			e = &plan.Call{Name: plan.FuncCardinality, Args: []plan.Expr{e}, Result: vector.Int64}
		case step.Kind == plan.PresenceStep:
			e = plan.Predicate(plan.FuncIsNull, e)
		default:
			err = fault.Internalf("a scan cannot produce the path %s", path)
		}
		if err != nil {
			return nil, err
		}
	}
	return e, nil
}

// Scan emits those of the ascending rows that pass the filters, a batch at a
// time. There is a vector for each field that the request names.
func (s *Scanner) Scan(fields []*vector.Vector, rows []int32, emit func(*vector.Batch) error) error {
	for part := range slices.Chunk(rows, s.request.BatchRows) {
		if err := s.produce(fields, part); err != nil {
			return err
		}
		passed, err := s.filter(len(part))
		if err != nil {
			return err
		}
		if len(passed) == 0 {
			continue
		}
		s.part.Columns, s.part.Len = append(s.part.Columns[:0], s.columns[:s.request.Emitted]...), len(passed)
		for i := 0; i < s.request.Emitted && len(passed) < len(part); i++ {
			s.kept[i].Take(s.columns[i], passed)
			s.part.Columns[i] = &s.kept[i]
		}
		if err := emit(&s.part); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) produce(fields []*vector.Vector, rows []int32) (err error) {
	isRun := int(rows[len(rows)-1]-rows[0]) == len(rows)-1
	for i, column := range s.request.Columns {
		if s.columns[i] = &s.taken[i]; isRun {
			s.taken[i].Slice(fields[column.Field], int(rows[0]), len(rows))
		} else {
			s.taken[i].Take(fields[column.Field], rows)
		}
		if s.paths[i] == nil {
			continue
		}
		s.part.Columns, s.part.Len = append(s.part.Columns[:0], &s.taken[i]), len(rows)
		if s.columns[i], err = s.paths[i].Eval(&s.part); err != nil {
			return err
		}
	}
	return nil
}

func (s *Scanner) filter(count int) (rows []int32, err error) {
	rows = vector.Rows(count)
	for i := 0; i < len(s.selectors) && len(rows) > 0 && err == nil; i++ {
		s.part.Columns, s.part.Len = s.part.Columns[:0], count
		for _, column := range s.request.Filters[i].Columns() {
			s.part.Columns = append(s.part.Columns, s.columns[column])
		}
		rows, err = s.selectors[i].Select(&s.part, rows)
	}
	return rows, err
}
