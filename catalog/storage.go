package catalog

import (
	"context"
	"sync"

	"flightd/catalog/internal/table"
	"flightd/internal/plan"
	"flightd/reader"
)

var _ plan.StoredTable = (*Snapshot)(nil)

// Storage implements plan.StoredTable. It is for the engine alone.
func (s *Snapshot) Storage(ctx context.Context) (*plan.Storage, error) {
	files, err := s.DataFiles(ctx)
	if err != nil {
		return nil, s.table.blame(err)
	}
	storage := &plan.Storage{Files: make([]plan.StoredFile, len(files))}
	for _, field := range s.Columns() {
		storage.Columns = append(storage.Columns, plan.StoredColumn{Field: field})
	}
	if len(files) == 0 {
		return storage, nil
	}
	var mu sync.Mutex
	err = table.Each(ctx, files[0].Object.Store, len(files), func(ctx context.Context, i int) error {
		footer, err := files[i].Footer(ctx)
		if err != nil {
			return err
		}
		storage.Files[i] = plan.StoredFile{
			Path: files[i].Path, Bytes: files[i].Object.Size, Rows: footer.Rows, RowGroups: int64(len(footer.GroupSizes())),
		}
		mu.Lock()
		defer mu.Unlock()
		for field := range storage.Columns {
			if at := files[i].Find(footer, field); at >= 0 {
				addColumn(&storage.Columns[field], footer, at)
			}
		}
		return nil
	})
	return storage, s.table.blame(err)
}

func addColumn(column *plan.StoredColumn, footer *reader.Footer, field int) {
	size := footer.FieldSize(field)
	column.Files++
	column.Bytes += size.Stored
	column.UncompressedBytes += size.Uncompressed
	if layout := footer.Shredding(field); layout != nil {
		column.ShreddedFiles++
		column.MostSlots = max(column.MostSlots, int64(layout.Slots))
	}
}
