package reader

// GroupRows returns the number of rows in each row group.
func (f *Footer) GroupRows() []int64 {
	rows := make([]int64, len(f.file.Groups))
	for i := range rows {
		rows[i] = f.file.Groups[i].Rows
	}
	return rows
}
