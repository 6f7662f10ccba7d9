package shred

import (
	"bytes"
	"context"
	"fmt"

	"flightd/catalog"
	"flightd/internal/store"
	"flightd/internal/vector"
	"flightd/internal/writer"
)

// folderRecord is hidden from readers by its underscore.
const folderRecord = "_shredded.json"

// folderTarget is a plain folder of Parquet files. It is built aside, and then
// takes the table's place.
type folderTarget struct {
	*site
	fields []vector.Field
	// mirrors gives each file the path that it has in the source, which keeps
	// the order of a plain folder's rows along with its partitions.
	mirrors bool
}

func (t *folderTarget) locate(from catalog.DataFile, number, part int) store.Location {
	path := from.Path
	if !t.mirrors {
		path = store.Join(catalog.HiveFolder(t.fields, from.Partition), fmt.Sprintf("part-%08d.parquet", number))
	}
	if part > 0 { // which sorts right after the first
		path += fmt.Sprintf(".%05d.parquet", part)
	}
	return t.stage.Draft.Join(path)
}

func (*folderTarget) fieldIDs([]vector.Field) []writer.FieldID { return nil }

func (t *folderTarget) publish(ctx context.Context, files []written, next *record) error {
	if len(files) == 0 {
		if err := t.writeEmptyFile(ctx); err != nil {
			return err
		}
	}
	if err := next.write(ctx, t.stage.Draft.Join(folderRecord)); err != nil {
		return err
	}
	if t.exists {
		return t.stage.Merge(ctx, folderRecord)
	}
	return t.stage.Create()
}

// writeEmptyFile gives its columns to the table of a source without files.
func (t *folderTarget) writeEmptyFile(ctx context.Context) error {
	var data bytes.Buffer
	empty, err := writer.New(&data, t.fields, writer.Options{})
	if err == nil {
		_, err = empty.Close()
	}
	if err != nil {
		return err
	}
	return t.stage.Draft.Join("empty.parquet").Put(ctx, data.Bytes())
}
