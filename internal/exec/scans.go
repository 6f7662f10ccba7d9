package exec

import (
	"flightd/internal/exec/pipeline"
	"flightd/internal/function"
	"flightd/internal/plan"
	"flightd/internal/scan"
)

// Scan is what is known about a read before its plan runs.
type Scan struct {
	Read *plan.Read
	// Request has the read's own filters and the columns that they use.
	Request scan.Request
	// MayStop tells that a limit or a top-N above may need only some of the rows.
	MayStop bool
}

// Scans lists the reads of a rewritten plan.
func Scans(root plan.Node, env *function.Env) ([]Scan, error) {
	e := &executor{Options: Options{Env: env}, query: &pipeline.Query{}}
	return e.appendScans(nil, root, false)
}

func (e *executor) appendScans(scans []Scan, node plan.Node, mayStop bool) (_ []Scan, err error) {
	if fused, ok := fuseScan(node); ok {
		request, err := e.request(fused, demand{})
		return append(scans, Scan{fused.read, request, mayStop}), err
	}
	switch node.(type) {
	case *plan.Limit:
		mayStop = true
	case *plan.Aggregate:
		mayStop = false
	}
	for _, input := range node.Inputs() {
		if scans, err = e.appendScans(scans, *input, mayStop); err != nil {
			return nil, err
		}
	}
	return scans, nil
}
