package catalog

import (
	"path/filepath"
	"strings"

	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/iceberg"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// configured is a table that the configuration names.
type configured struct {
	at      store.Location // without a Store if the table is in the root
	options folder.Options
}

// place allows every place that the configuration names, and no other.
func (l *Lake) place() (err error) {
	config, places := &l.config, l.env.Places
	if config.Root == "" && len(config.Tables)+len(config.Catalogs) == 0 {
		return fault.Invalidf("no lake is given")
	}
	if config.Root != "" {
		if l.root, err = l.allowTable(config.Root); err != nil {
			return err
		}
	}
	for key, each := range config.Tables {
		name := Name{DefaultSchema, key}
		if schema, rest, ok := strings.Cut(key, "."); ok {
			name = Name{schema, rest}
		}
		if l.configured[name], err = l.placeTable(each); err != nil {
			return inTable(name, err)
		}
	}
	for _, uri := range config.Allow {
		if _, err := places.Allow(uri); err != nil {
			return err
		}
	}
	for _, each := range config.Catalogs {
		catalog, err := iceberg.NewCatalog(l.env, iceberg.RESTConfig(each))
		if err != nil {
			return err
		}
		l.catalogs = append(l.catalogs, catalog)
	}
	return nil
}

func (l *Lake) placeTable(config TableConfig) (c configured, err error) {
	if c.options, err = config.options(); err != nil {
		return c, err
	}
	switch {
	case config.Path != "":
		c.at, err = l.allowTable(config.Path)
	case l.config.Root == "":
		err = fault.Invalidf("it has no path, and there is no lake to hold it")
	}
	return c, err
}

// allowTable allows the whole table that an Iceberg metadata file describes.
func (l *Lake) allowTable(uri string) (store.Location, error) {
	if !iceberg.IsMetadata(uri) {
		return l.env.Places.Allow(uri)
	}
	if !strings.Contains(uri, ":/") {
		absolute, err := filepath.Abs(uri)
		if err != nil {
			return store.Location{}, fault.Invalidf("%s: %w", uri, err)
		}
		uri = absolute
	}
	top, err := l.env.Places.Allow(uri + "/" + iceberg.FolderOf(uri))
	if err != nil {
		return top, err
	}
	return l.env.Places.Resolve(top, uri)
}
