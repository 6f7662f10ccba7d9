package paimon

import (
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/store"
)

func init() {
	table.Register(&table.Format{
		Name: "Paimon", Folder: "schema",
		Holds: func(name string) bool {
			id, ok := strings.CutPrefix(name, "schema-")
			return ok && strings.Trim(id, "0123456789") == ""
		},
		NewLoader: func(env *table.Env, root store.Location) table.Loader { return New(env, root) },
	})
}
