package shred

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/shred/stage"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// target is a format's way to lay out a run's files and to make them visible.
type target interface {
	// locate returns the place of one of the parts that a source file becomes.
	// The source files of all runs are numbered in one series.
	locate(from catalog.DataFile, number, part int) store.Location
	fieldIDs(physical []vector.Field) []writer.FieldID
	// publish makes the files and the record part of the table, in one step.
	publish(ctx context.Context, files []written, next *record) error
}

// site is where the target lies, and what lay there when the run began.
type site struct {
	lake   *catalog.Lake
	name   catalog.Name
	at     store.Location
	exists bool
	record record

	paimon *catalog.PaimonAppender // of an existing table, if it is Paimon's
	stage  *stage.Stage            // nil in object storage
}

// openSite refuses a target that the run would overwrite.
func openSite(ctx context.Context, lake *catalog.Lake, from *source, request Request) (*site, error) {
	name, isListed, err := lake.FindName(ctx, request.Target)
	if err != nil {
		return nil, err
	}
	s := &site{lake: lake, name: name}
	if name == from.name {
		return nil, fault.Invalidf("the target is the source, %s, which shred never changes; name a new table", from.name)
	}
	if s.at, err = lake.PlaceFor(ctx, s.name); err != nil {
		return nil, err
	}
	if !s.at.Store.Remote() {
		if s.stage, err = stage.Lock(s.at.String()); err != nil {
			return nil, err
		}
	}
	if err := s.examine(ctx, isListed, request.Update); err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *site) close() {
	if s.stage != nil {
		s.stage.Close()
	}
}

func (s *site) examine(ctx context.Context, isListed, update bool) error {
	top, err := s.at.Stat(ctx)
	if errors.Is(err, fs.ErrNotExist) && !isListed {
		return nil
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var inside []store.Entry
	if top.IsFolder {
		if inside, err = s.at.List(ctx); err != nil {
			return err
		}
	}
	if top.IsFolder && s.at.Store.Remote() && isUnfinishedPaimon(inside) {
		return clearUnfinishedPaimon(ctx, s.at)
	}
	recordAt, err := s.findRecord(ctx, inside)
	switch {
	case err != nil:
		return err
	case recordAt == "":
		return fault.Errorf(fault.Exists, "%s exists already, at %s, and shred never overwrites: name a new table", s.name, s.at)
	case !update:
		return fault.Errorf(fault.Exists, "%s exists already, and shred never overwrites: add --update to take in new source files, or name a new table", s.name)
	}
	s.exists = true
	s.record, err = readRecord(ctx, s.at.Join(recordAt))
	return err
}

// findRecord returns the path of the table's record, or "" if shred has not written the table.
func (s *site) findRecord(ctx context.Context, inside []store.Entry) (path string, err error) {
	has := func(name string) bool {
		return slices.ContainsFunc(inside, func(e store.Entry) bool { return e.Name() == name })
	}
	switch {
	case has(folderRecord):
		return folderRecord, nil
	case !has(paimonRecords):
		return "", nil
	}
	if s.paimon, err = s.lake.AppendToPaimon(ctx, s.at); err != nil {
		return "", err
	}
	name, err := s.paimon.Property(ctx, recordProperty)
	if name == "" || err != nil {
		return "", err
	}
	return paimonRecordPath(name), nil
}

func (s *site) open(ctx context.Context, r *run, from *source, next *record) (target, error) {
	switch {
	case r.Format == Paimon:
		return newPaimonTarget(ctx, s, r, from, next)
	case s.stage == nil:
		return nil, fault.Unsupportedf("--format %s in object storage, where a folder cannot appear all at once; use --format %s", Parquet, Paimon)
	}
	for _, file := range from.files {
		if err := catalog.CheckHiveFolder(r.fields, file.Partition); err != nil && !from.isPlain {
			return nil, fmt.Errorf("%w; use --format %s", err, Paimon)
		}
	}
	return &folderTarget{site: s, fields: r.fields, mirrors: from.isPlain}, nil
}
