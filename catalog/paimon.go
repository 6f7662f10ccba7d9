package catalog

import (
	"context"

	"flightd/catalog/internal/paimon"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// These write a Paimon append table. They are for the engine alone.
type (
	// PaimonDefinition is a table's columns, partition keys and options.
	PaimonDefinition = paimon.Definition
	// PaimonAppender makes one commit.
	PaimonAppender = paimon.Appender
	// PaimonFile is a data file for a commit to add.
	PaimonFile = paimon.NewFile
)

// DefinePaimon describes a table. Of the fields at the positions in partitions,
// those whose type Paimon partitions by become its partition keys. Data files go
// below dataFolder, unless that is empty. It is for the engine alone.
func DefinePaimon(fields []vector.Field, partitions []int, dataFolder string, options map[string]string) (*PaimonDefinition, error) {
	var keys []int
	for _, field := range partitions {
		if paimon.CanPartition(fields[field].Type) {
			keys = append(keys, field)
		}
	}
	if dataFolder != "" {
		options[paimon.DataFolderOption] = dataFolder
	}
	return paimon.Define(fields, keys, options)
}

// AppendToPaimon prepares a commit to the table in a folder, which need not
// exist yet. It is for the engine alone.
func (l *Lake) AppendToPaimon(ctx context.Context, at store.Location) (*PaimonAppender, error) {
	return paimon.NewAppender(ctx, l.env, at)
}
