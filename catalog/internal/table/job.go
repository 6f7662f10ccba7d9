package table

import (
	"context"
	"errors"
	"io/fs"
	"sync"

	"flightd/internal/memory"
	"flightd/internal/scan"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/reader"
)

// Job is one scan or one load, as far as it reads files beside a table's data.
// It is safe for concurrent use.
type Job struct {
	Reader   *reader.Cache
	Memory   *memory.Account
	Counters *scan.Counters

	shared sync.Map
}

// Shared returns what load returned for the first caller with this key. So a
// delete file that serves many data files is read once in a scan.
func Shared[T any](j *Job, key any, load func() (T, error)) (T, error) {
	once, _ := j.shared.LoadOrStore(key, sync.OnceValues(load))
	return once.(func() (T, error))()
}

// ReadRange returns a part of a file. The caller frees it from j.Memory.
func (j *Job) ReadRange(ctx context.Context, object store.Object, offset, length int64) ([]byte, error) {
	// A length that lies must fail as damage, and not for want of memory.
	data, err := memory.Make[byte](j.Memory, int(min(max(length, 0), object.Size+1)))
	if err != nil {
		return nil, err
	}
	j.Counters.Requests.Add(1)
	j.Counters.BytesRead.Add(int64(len(data)))
	if err := object.ReadAt(ctx, data, offset); err != nil {
		memory.Free(j.Memory, data)
		return nil, err
	}
	return data, nil
}

// ReadRows passes the given columns of all a Parquet file's rows to visit, in order.
func (j *Job) ReadRows(ctx context.Context, task *reader.Task, fields []vector.Field, visit func(*vector.Batch) error) error {
	return j.ReadFiles(ctx, []*reader.Task{task}, fields, visit)
}

// ReadFiles is ReadRows for one file after another.
func (j *Job) ReadFiles(ctx context.Context, tasks []*reader.Task, fields []vector.Field, visit func(*vector.Batch) error) error {
	var counters scan.Counters
	defer func() {
		j.Counters.Requests.Add(counters.Requests.Load())
		j.Counters.BytesRead.Add(counters.BytesRead.Load())
	}()
	request := scan.Request{Emitted: len(fields), BatchRows: vector.BatchRows, Memory: j.Memory, Counters: &counters}
	for i, field := range fields {
		request.Columns = append(request.Columns, scan.Column{Field: i, Type: field.Type})
	}
	source, err := j.Reader.Scan(ctx, fields, func(context.Context) (next *reader.Task, _ error) {
		if len(tasks) > 0 {
			next, tasks = tasks[0], tasks[1:]
		}
		return next, nil
	}, request)
	if err != nil {
		return err
	}
	defer source.Close()
	lane := source.NewLane(func(block func()) { block() })
	defer lane.Close()
	for {
		morsel, err := source.Next(ctx)
		if err != nil || morsel == nil {
			return err
		}
		if err := lane.Read(ctx, morsel, visit); err != nil {
			return err
		}
	}
}

// Fetch returns a whole file, which stays charged until the job ends.
func (j *Job) Fetch(ctx context.Context, at store.Location) ([]byte, error) {
	data, err := at.Fetch(ctx)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, store.ErrVacuumed(at)
	} else if err != nil {
		return nil, err
	}
	j.Counters.Requests.Add(1)
	j.Counters.BytesRead.Add(int64(len(data)))
	return data, j.Memory.Reserve(int64(len(data)))
}
