package folder

import (
	"context"
	"slices"

	"flightd/catalog/internal/table"
)

// widestStep is the most folders that a scan lists at once. It starts with
// one, so that a LIMIT or a top-N lists little.
const widestStep = 32

// walk is one scan's way through a tree, depth first.
type walk struct {
	*tree
	newestFirst bool
	pending     []*node // the next to visit is last
	width       int
	parser      table.Parser
}

// explore finds files as a scan asks for them.
func (t *tree) explore(field int, descending bool) table.Explorer {
	w := &walk{tree: t, newestFirst: descending && field == t.timeField, pending: []*node{t.top}, width: 1}
	return func(ctx context.Context, admits func(*table.Partition) bool) (files []table.File, err error) {
		for len(w.pending) > 0 && len(files) == 0 {
			folders, err := w.step(ctx, admits)
			if err != nil {
				return nil, err
			}
			if files, err = t.describeAll(folders, t.known); err != nil {
				return nil, err
			}
		}
		w.width = min(2*w.width, widestStep)
		return files, nil
	}
}

// settle finds all the files in the folders that pass admits, and their version.
func (t *tree) settle(ctx context.Context, admits func(*table.Partition) bool, pinned string) (_ []table.File, version string, err error) {
	var folders []*node
	var files []*file
	for w := (&walk{tree: t, pending: []*node{t.top}, width: widestStep}); len(w.pending) > 0; {
		step, err := w.step(ctx, admits)
		if err != nil {
			return nil, "", err
		}
		for _, n := range step {
			folders, files = append(folders, n), append(files, n.files...)
		}
	}
	if pinned != "" {
		if files, err = filesAt(pinned, files); err != nil {
			return nil, "", err
		}
	}
	version = versionOf(files)
	described, err := t.describeAll(folders, func(listed []*file) (kept []*file) {
		for _, f := range listed {
			if len(files) > 0 && files[0] == f {
				kept, files = append(kept, f), files[1:]
			}
		}
		return kept
	})
	return described, version, err
}

// describeAll describes the files that choose picks from each folder's.
func (t *tree) describeAll(folders []*node, choose func([]*file) []*file) (files []table.File, err error) {
	for _, n := range folders {
		described, err := t.describe(t.fields, choose(n.files), t.rangesOf(n))
		if err != nil {
			return nil, err
		}
		files = append(files, described...)
	}
	return files, nil
}

// step lists the next few folders, and returns them.
func (w *walk) step(ctx context.Context, admits func(*table.Partition) bool) ([]*node, error) {
	folders, err := w.take(admits)
	if err == nil {
		err = table.Each(ctx, w.root.Store, len(folders), func(ctx context.Context, i int) error { return w.open(ctx, folders[i]) })
	}
	if err != nil {
		return nil, err
	}
	for _, n := range slices.Backward(folders) {
		first := len(w.pending)
		if w.pending = append(w.pending, n.children...); !w.newestFirst {
			slices.Reverse(w.pending[first:])
		}
	}
	return folders, nil
}

// take removes the next few folders of one depth that may hold wanted rows.
func (w *walk) take(admits func(*table.Partition) bool) ([]*node, error) {
	var step []*node
	for len(w.pending) > 0 && len(step) < w.width {
		n := w.pending[len(w.pending)-1]
		if len(step) > 0 && n.depth != step[0].depth {
			break
		}
		w.pending = w.pending[:len(w.pending)-1]
		folder, _ := w.root.Relative(n.at)
		constants, err := w.constantsOf(&w.parser, w.fields, folder)
		if err != nil {
			return nil, err
		}
		if admits(&table.Partition{Constants: constants, Ranges: w.rangesOf(n)}) {
			step = append(step, n)
		}
	}
	return step, nil
}
