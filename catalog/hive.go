package catalog

import (
	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// HiveFolder returns the key=value folders that stand for the constants of some
// fields. It is for the engine alone.
func HiveFolder(fields []vector.Field, constants []Constant) (path string) {
	for _, constant := range constants {
		key, value := table.EscapePartition(fields[constant.Field].Name), constant.Value.String()
		if constant.Value.Null {
			value = table.NullPartition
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
