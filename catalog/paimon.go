package catalog

import (
	"context"

	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/paimon"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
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

// HiveFolder returns the key=value folders that stand for the constants of some
// fields. It is for the engine alone.
func HiveFolder(fields []vector.Field, constants []Constant) (path string) {
	for _, constant := range constants {
		key, value := table.EscapePartition(fields[constant.Field].Name), constant.Value.String()
		if constant.Value.Null {
			value = "__HIVE_DEFAULT_PARTITION__"
		} else if constant.Value.Type.Kind == vector.KindBlob {
			value = constant.Value.Bytes
		}
		if key != "" && key[0] == '.' { // which would hide the folder
			key = "%2E" + key[1:]
		}
		path = store.Join(path, key+"="+table.EscapePartition(value))
	}
	return path
}

// CheckHiveFolder refuses constants that HiveFolder would turn into NULL. It is for the engine alone.
func CheckHiveFolder(fields []vector.Field, constants []Constant) error {
	for _, constant := range constants {
		x := constant.Value
		if !x.Null && x.Type.Layout() == vector.LayoutView && folder.MeansNull(x.Bytes, x.Type) {
			return fault.Invalidf("the partition column %s has the value %q, which in a folder's name means NULL",
				names.Quote(fields[constant.Field].Name), x.Bytes)
		}
	}
	return nil
}
