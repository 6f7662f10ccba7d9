package config

import (
	"reflect"
	"slices"
)

// reloadable are the keys that a running server takes up.
var reloadable = []string{
	"lake", "tables", "views", "iceberg_catalogs", "allow", "s3", "metadata_ttl",
	"settings", "tls", "users", "jwt", "limits", "user_limits",
}

// NeedRestart returns the keys in which next differs, and that only a restart applies.
func (c *Config) NeedRestart(next *Config) (keys []string) {
	for field, value := range reflect.ValueOf(*c).Fields() {
		key := field.Tag.Get("toml")
		if key != "" && key != "-" && !slices.Contains(reloadable, key) && !reflect.DeepEqual(value.Interface(), reflect.ValueOf(*next).FieldByIndex(field.Index).Interface()) {
			keys = append(keys, key)
		}
	}
	return keys
}
