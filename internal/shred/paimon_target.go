package shred

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"

	"github.com/google/uuid"

	"flightd/catalog"
	"flightd/internal/fault"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

const (
	// paimonRecords is the folder with the record of each run. The run's snapshot
	// names it, in recordProperty.
	paimonRecords  = "_shredded"
	recordProperty = "flightd.shredded"
	// hiddenData keeps the files of a table in object storage from passing for a
	// plain folder before its first commit.
	hiddenData = "_data"
)

func paimonRecordPath(run string) string { return store.Join(paimonRecords, path.Base(run)+".json") }

// paimonTarget is a Paimon append table. On disk a new one is built aside. All
// else is written in place, and counts from its commit on.
type paimonTarget struct {
	*site
	root       store.Location
	id         string // of the run
	definition *catalog.PaimonDefinition
	appender   *catalog.PaimonAppender
	columns    []column
}

func newPaimonTarget(ctx context.Context, s *site, r *run, from *source, next *record) (_ *paimonTarget, err error) {
	t := &paimonTarget{site: s, root: s.at, id: uuid.NewString(), appender: s.paimon, columns: r.columns}
	if r.codec != writer.Zstd && r.codec != writer.LZ4 && r.codec != writer.Uncompressed {
		return nil, fault.Invalidf("Paimon reads shredded maps only with the codec zstd, lz4 or none, not %s", r.codec)
	}
	options := map[string]string{"file.format": "parquet", "file.compression": r.codec.String()}
	for _, c := range r.columns {
		options["fields."+c.name+".map.storage-layout"] = "shared-shredding"
		options["fields."+c.name+".map.shared-shredding.max-columns"] = strconv.Itoa(r.MaxColumns)
	}
	partitions := slices.DeleteFunc(slices.Clone(next.Partitions), t.isShredded)
	for _, field := range partitions {
		if at := slices.IndexFunc(from.files, func(f catalog.DataFile) bool { return !hasConstant(f, field) }); at >= 0 {
			return nil, fault.Invalidf("%s is in no partition of %q, as the target's files are; %s", from.files[at].Object, r.fields[field].Name, shredAnew)
		}
	}
	dataFolder := ""
	if s.stage == nil {
		dataFolder = hiddenData
	} else if !s.exists {
		t.root = s.stage.Draft
	}
	if t.definition, err = catalog.DefinePaimon(r.fields, partitions, dataFolder, options); err == nil && !s.exists {
		t.appender, err = s.lake.AppendToPaimon(ctx, t.root)
	}
	return t, err
}

func (t *paimonTarget) isShredded(field int) bool {
	return slices.ContainsFunc(t.columns, func(c column) bool { return c.field == field })
}

func (t *paimonTarget) locate(from catalog.DataFile, number, part int) store.Location {
	return t.root.Join(t.definition.Folder(from.Partition), fmt.Sprintf("data-%s-%d-%d.parquet", t.id, number, part))
}

// fieldIDs numbers the columns, and the fields of each layout's struct, from zero.
func (t *paimonTarget) fieldIDs(physical []vector.Field) []writer.FieldID {
	count := func(n int) (ids []writer.FieldID) {
		for id := range int32(n) {
			ids = append(ids, writer.FieldID{ID: id})
		}
		return ids
	}
	ids := count(len(physical))
	for _, c := range t.columns {
		ids[c.field].Fields = count(len(physical[c.field].Type.Fields))
	}
	return ids
}

func (t *paimonTarget) publish(ctx context.Context, files []written, next *record) error {
	if err := next.write(ctx, t.root.Join(paimonRecordPath(t.id))); err != nil {
		return err
	}
	added := make([]catalog.PaimonFile, len(files))
	for i, file := range files {
		added[i] = catalog.PaimonFile{Name: path.Base(file.at.Path), Partition: file.partition, Summary: file.summary}
	}
	if err := t.appender.Commit(ctx, t.definition, added, map[string]string{recordProperty: t.id}); err != nil || t.root == t.at {
		return err
	}
	return t.stage.Create()
}

// isUnfinishedPaimon recognizes what a run leaves in object storage if it is
// killed before its last step, which is the schema.
func isUnfinishedPaimon(inside []store.Entry) bool {
	isOurs := func(e store.Entry) bool { return e.Name() == hiddenData || e.Name() == paimonRecords }
	isForeign := func(e store.Entry) bool { return !isOurs(e) && e.Name() != "manifest" && e.Name() != "snapshot" }
	return slices.ContainsFunc(inside, isOurs) && !slices.ContainsFunc(inside, isForeign)
}

// clearUnfinishedPaimon makes way for a first commit. The files stay, since
// the run that wrote them may be alive: then only one of the two commits.
func clearUnfinishedPaimon(ctx context.Context, root store.Location) error {
	return root.Join("snapshot", "snapshot-1").Delete(ctx)
}
