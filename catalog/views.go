package catalog

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"
	"sync/atomic"

	"flightd/internal/fault"
	"flightd/internal/store"
)

// A stored view is the file _views/NAME.sql in its schema's folder.
const (
	viewsFolder = "_views"
	viewSuffix  = ".sql"
)

// storedView is one version of a view's file, which is read when it is first used.
type storedView struct {
	file store.Object
	text atomic.Pointer[string]
}

// addViews keeps the texts of the views that have not changed.
func (s *search) addViews(ctx context.Context, schema string, folder store.Location) {
	var known map[Name]*storedView
	if before := s.directory.Load(); before != nil {
		known = before.views
	}
	entries, err := folder.List(ctx)
	if s.tolerate(err); err != nil {
		for name, view := range known {
			if name.Schema == schema {
				s.views[name] = view
			}
		}
	}
	for _, entry := range entries {
		title, isView := strings.CutSuffix(entry.Name(), viewSuffix)
		if !isView || entry.IsFolder || entry.Refused != "" || !isFolderName(title) {
			continue
		}
		name := Name{schema, title}
		view := known[name]
		if view == nil || view.file != entry.Object {
			view = &storedView{file: entry.Object}
		}
		s.views[name] = view
	}
}

// Views lists the views that are stored in the lake. It is for the engine alone.
func (l *Lake) Views(ctx context.Context) ([]Name, error) {
	d, err := l.current(ctx)
	if err != nil {
		return nil, err
	}
	return slices.Collect(maps.Keys(d.views)), nil
}

func (l *Lake) storedView(ctx context.Context, name Name) (*storedView, error) {
	d, err := l.current(ctx)
	if err != nil {
		return nil, err
	} else if d.views[name] == nil {
		return nil, fault.Errorf(fault.Missing, "view %s does not exist", name)
	}
	return d.views[name], nil
}

// View returns the query of a stored view. It is for the engine alone.
func (l *Lake) View(ctx context.Context, name Name) (string, error) {
	view, err := l.storedView(ctx, name)
	if err != nil {
		return "", err
	}
	if view.text.Load() == nil {
		data, err := view.file.Location().Fetch(ctx)
		if err != nil {
			return "", fmt.Errorf("view %s: %w", name, err)
		}
		view.text.Store(new(strings.TrimSpace(strings.TrimPrefix(string(data), "\ufeff"))))
	}
	return *view.text.Load(), nil
}

// PutView stores a view. It is for the engine alone.
func (l *Lake) PutView(ctx context.Context, name Name, query string, replace bool) error {
	if !l.config.Writable {
		return errReadOnly
	}
	at, err := l.PlaceFor(ctx, name)
	if err != nil {
		return err
	}
	defer l.Relist()
	file, data := at.Join("..", viewsFolder, name.Table+viewSuffix), []byte(query+"\n")
	if replace {
		return file.Put(ctx, data)
	}
	if err := file.PutIfAbsent(ctx, data); !errors.Is(err, fs.ErrExist) {
		return err
	}
	return fault.Errorf(fault.Exists, "view %s already exists", name)
}

// DropView removes a stored view. It is for the engine alone.
func (l *Lake) DropView(ctx context.Context, name Name) error {
	if !l.config.Writable {
		return errReadOnly
	}
	view, err := l.storedView(ctx, name)
	if err != nil {
		return err
	}
	defer l.Relist()
	return view.file.Location().Delete(ctx)
}
