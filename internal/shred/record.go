package shred

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/zeebo/xxh3"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/store"
)

const (
	recordVersion = 1
	// digestStep is how much of a file is read at a time, for its digest.
	digestStep = 8 << 20
)

// record is what a target remembers of its runs, as JSON. The zero value is
// that of a target which does not exist yet.
type record struct {
	Version int    `json:"version"`
	Source  string `json:"source"`
	Choices
	Fields []recordedField `json:"fields"`
	// Partitions are the positions of the fields that a Paimon table may be partitioned by.
	Partitions []int                   `json:"partitions,omitempty"`
	Files      map[string]recordedFile `json:"files"` // by path
}

type recordedField struct {
	Name string `json:"name"`
	Type string `json:"type"`
}

// recordedFile tells whether a source file is still the same.
type recordedFile struct {
	Size int64 `json:"size"`
	// Version changes when a file is copied too. Then Digest decides.
	Version string `json:"version,omitempty"`
	Digest  string `json:"digest,omitempty"`
	Deleted int    `json:"deletedRows,omitempty"`
	// Removed is set once an update has gone on without the file.
	Removed bool `json:"removed,omitempty"`
}

func readRecord(ctx context.Context, at store.Location) (record, error) {
	var r record
	text, err := at.Fetch(ctx)
	if err != nil {
		return r, err
	}
	switch err := json.Unmarshal(text, &r); {
	case r.Version > recordVersion:
		return r, fault.Unsupportedf("version %d of the record %s", r.Version, at)
	case err != nil:
		return r, fault.Corruptf("%s is damaged: %w", at, err)
	case r.Version < 1 || len(r.Fields) == 0 || r.Files == nil ||
		slices.ContainsFunc(r.Partitions, func(field int) bool { return field < 0 || field >= len(r.Fields) }):
		return r, fault.Corruptf("%s is damaged: it lacks its version, fields or files", at)
	}
	return r, nil
}

func (r *record) write(ctx context.Context, at store.Location) error {
	text, err := json.MarshalIndent(r, "", " ")
	if err != nil {
		return err
	}
	return at.Put(ctx, append(text, '\n'))
}

const shredAnew = "shred it anew, into another table"

// advance returns the record after a run, and the source files that the run must take.
func (r *record) advance(ctx context.Context, from *source, run *run, keepRemoved bool) (*record, []catalog.DataFile, error) {
	next := &record{Version: recordVersion, Source: from.name.String(), Choices: run.Choices, Partitions: r.Partitions, Files: map[string]recordedFile{}}
	for _, field := range run.fields {
		next.Fields = append(next.Fields, recordedField{field.Name, field.Type.String()})
	}
	if r.Version == 0 && next.Format == Paimon {
		next.Partitions = commonPartitions(from.files)
	}
	if err := r.admits(next); err != nil {
		return nil, nil, err
	}
	now := make([]recordedFile, len(from.files))
	err := run.each(ctx, len(now), func(ctx context.Context, i int) (err error) {
		now[i], err = identify(ctx, from.files[i], r.Files[from.files[i].Path], run)
		return err
	})
	if err != nil {
		return nil, nil, err
	}
	var fresh []catalog.DataFile
	for i, file := range from.files {
		before, isKnown := r.Files[file.Path]
		if before.Version, before.Removed = now[i].Version, false; !isKnown {
			fresh = append(fresh, file)
		} else if before != now[i] {
			return nil, nil, fault.Invalidf("%s has changed since it was shredded, and --update only adds rows; %s", file.Object, shredAnew)
		}
		next.Files[file.Path] = now[i]
	}
	for _, path := range slices.Sorted(maps.Keys(r.Files)) {
		gone := r.Files[path]
		if _, isThere := next.Files[path]; !isThere && len(fresh) > 0 && !gone.Removed && !keepRemoved {
			return nil, nil, fault.Invalidf("%s has left %s since it was shredded. If its rows have moved to the new files, "+
				"they would come twice: %s. If it has only expired, add --keep-removed", path, from.name, shredAnew)
		} else if !isThere {
			gone.Removed = true
			next.Files[path] = gone
		}
	}
	return next, fresh, nil
}

// admits checks that the files of a further run can lie beside those so far.
func (r *record) admits(next *record) error {
	switch {
	case r.Version == 0:
		return nil
	case r.Source != next.Source:
		return fault.Invalidf("the target was shredded from %s, not from %s", r.Source, next.Source)
	case r.Format != next.Format:
		return fault.Invalidf("the target has the format %s, not %s", r.Format, next.Format)
	case !slices.Equal(slices.Sorted(slices.Values(r.Columns)), slices.Sorted(slices.Values(next.Columns))):
		return fault.Invalidf("the target has the shredded columns %q, not %q", r.Columns, next.Columns)
	}
	for _, field := range r.Fields {
		switch at := slices.IndexFunc(next.Fields, func(f recordedField) bool { return f.Name == field.Name }); {
		case at < 0:
			return fault.Invalidf("the source no longer has the column %q; %s", field.Name, shredAnew)
		case next.Fields[at] != field:
			return fault.Invalidf("the source's column %q was %s and is now %s; %s", field.Name, field.Type, next.Fields[at].Type, shredAnew)
		}
	}
	if r.Format == Paimon && !slices.Equal(r.Fields, next.Fields) {
		return fault.Unsupportedf("adding or moving columns in a Paimon target, as the source has; %s", shredAnew)
	}
	return nil
}

func identify(ctx context.Context, file catalog.DataFile, before recordedFile, run *run) (recordedFile, error) {
	now := recordedFile{Size: file.Object.Size, Version: file.Object.Version, Digest: before.Digest}
	if now.Version != before.Version {
		var err error
		if now.Digest, err = digestOf(ctx, file.Object); err != nil {
			return now, err
		}
	}
	account := run.pool.NewAccount()
	defer account.Close()
	if load := file.Task(account).Deleted; load != nil {
		deleted, err := load(ctx)
		now.Deleted = len(deleted)
		return now, err
	}
	return now, nil
}

// digestOf reads all of a file, since a changed value may leave its footer as it was.
func digestOf(ctx context.Context, file store.Object) (string, error) {
	hash, buffer := xxh3.New(), make([]byte, min(file.Size, digestStep))
	for at := int64(0); at < file.Size; at += digestStep {
		part := buffer[:min(digestStep, file.Size-at)]
		if err := file.ReadAt(ctx, part, at); err != nil {
			return "", err
		}
		_, _ = hash.Write(part) // never fails
	}
	return fmt.Sprintf("%016x", hash.Sum64()), nil
}

// commonPartitions returns the fields that have one value in every file.
func commonPartitions(files []catalog.DataFile) (fields []int) {
	if len(files) == 0 {
		return nil
	}
	for _, constant := range files[0].Partition {
		if !slices.ContainsFunc(files, func(file catalog.DataFile) bool { return !hasConstant(file, constant.Field) }) {
			fields = append(fields, constant.Field)
		}
	}
	return fields
}

func hasConstant(file catalog.DataFile, field int) bool {
	return slices.ContainsFunc(file.Partition, func(c catalog.Constant) bool { return c.Field == field })
}
