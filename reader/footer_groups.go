package reader

import "flightd/reader/internal/format"

// RowGroups returns a footer for each row group, as if the file held no other.
func (f *Footer) RowGroups() []*Footer {
	footers := make([]*Footer, len(f.file.Groups))
	for i, group := range f.file.Groups {
		footer := *f
		footer.Rows, footer.file = group.Rows, &format.File{Schema: f.file.Schema, Rows: group.Rows, Groups: f.file.Groups[i : i+1]}
		footers[i] = &footer
	}
	return footers
}

// Bytes returns the stored size of the pages.
func (f *Footer) Bytes() (bytes int64) {
	for _, group := range f.file.Groups {
		for i := range group.Chunks {
			bytes += group.Chunks[i].Length
		}
	}
	return bytes
}
