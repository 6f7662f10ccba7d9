package store

import (
	"context"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"flightd/internal/fault"
)

// Location is a file or a folder of a store, which need not exist.
type Location struct {
	Store Store
	Path  string
}

// Location returns where the object lies.
func (o Object) Location() Location { return Location{o.Store, o.Path} }

// String returns the location's URI.
func (l Location) String() string { return l.Store.URI(l.Path) }

// Join returns a location below l. The names must come from a listing or from
// the program: a path from anywhere else goes through Places.Resolve.
func (l Location) Join(names ...string) Location {
	return Location{l.Store, Join(l.Path, Join(names...))}
}

// Relative returns the path from l to a location at or below it.
func (l Location) Relative(inner Location) (string, bool) {
	relative, ok := below(l.Path, inner.Path)
	return relative, ok && l.Store == inner.Store
}

func below(folder, inner string) (string, bool) {
	rest, ok := strings.CutPrefix(inner, folder)
	if !ok || folder == "" || rest == "" {
		return rest, ok
	}
	return strings.CutPrefix(rest, "/")
}

// Immutable returns the object at l that a table format promises never to change.
func (l Location) Immutable(size int64) Object {
	return Object{Store: l.Store, Path: l.Path, Size: size}
}

// Stat is Store.Stat.
func (l Location) Stat(ctx context.Context) (Entry, error) { return l.Store.Stat(ctx, l.Path) }

// List is Store.List, for all names.
func (l Location) List(ctx context.Context) ([]Entry, error) { return l.Store.List(ctx, l.Path, "") }

// Fetch is Store.Fetch.
func (l Location) Fetch(ctx context.Context) ([]byte, error) { return l.Store.Fetch(ctx, l.Path) }

// Places are the files, folders and prefixes that the configuration allows.
// Once all are added, it is safe for concurrent use.
type Places struct {
	s3      S3Config
	buckets map[string]*Bucket
	allowed []Location
}

// NewPlaces returns a set that allows nothing yet.
func NewPlaces(s3 S3Config) *Places { return &Places{s3: s3, buckets: map[string]*Bucket{}} }

// Close drops idle connections.
func (p *Places) Close() {
	for _, bucket := range p.buckets {
		bucket.transport.CloseIdleConnections()
	}
}

// Allow adds a local path or a URI from the configuration.
func (p *Places) Allow(uri string) (Location, error) {
	at, err := parseAddress(uri)
	if err != nil {
		return Location{}, err
	}
	var place Location
	if at.bucket == "" {
		place, err = localPlace(at.path)
	} else {
		if p.buckets[at.bucket] == nil {
			if p.buckets[at.bucket], err = NewBucket(at.bucket, p.s3); err != nil {
				delete(p.buckets, at.bucket)
			}
		}
		place = Location{p.buckets[at.bucket], at.path}
	}
	if err != nil {
		return Location{}, err
	}
	p.allowed = append(p.allowed, place)
	return place, nil
}

func localPlace(name string) (Location, error) {
	file := ""
	if info, err := os.Stat(name); err == nil && !info.IsDir() {
		if name, err = filepath.EvalSymlinks(name); err != nil {
			return Location{}, describe(name, err)
		}
		name, file = filepath.Split(name)
	}
	disk, err := NewDisk(name)
	return Location{disk, file}, err
}

// Resolve returns the location of an absolute path or URI, or of a path that is
// relative to base. If that is not within an allowed place the error is
// fault.Denied, whether or not anything is there.
func (p *Places) Resolve(base Location, reference string) (Location, error) {
	if !isAbsolute(reference) {
		if base.Store == nil {
			return Location{}, fault.Corruptf("%q is no absolute path or URI", reference)
		} else if isPlain(reference) {
			return Location{base.Store, strings.TrimPrefix(base.Path+"/"+reference, "/")}, nil
		}
		reference = base.String() + "/" + reference
	}
	at, err := parseAddress(reference)
	if err != nil {
		return Location{}, err
	}
	if location, ok := at.within(base); ok {
		return location, nil
	}
	for _, place := range p.allowed {
		if location, ok := at.within(place); ok {
			return location, nil
		}
	}
	return Location{}, fault.Errorf(fault.Denied, "%s lies outside the places that the configuration allows", reference)
}

// Find returns the location of an absolute path or URI that is at or below l.
func (l Location) Find(uri string) (Location, bool) {
	at, err := parseAddress(uri)
	if err != nil || !isAbsolute(uri) {
		return Location{}, false
	}
	return at.within(l)
}

// address is a parsed path or URI, with no "." or ".." left inside it.
type address struct {
	bucket string // empty on disk
	path   string
}

func isAbsolute(reference string) bool {
	return strings.HasPrefix(reference, "/") || strings.HasPrefix(reference, "file:") || schemeOf(reference) != ""
}

func schemeOf(reference string) string {
	scheme, _, ok := strings.Cut(reference, "://")
	if !ok || strings.ContainsAny(scheme, "/=") {
		return ""
	}
	return strings.ToLower(scheme)
}

// isPlain reports whether no part of a path is "." or "..".
func isPlain(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "." || part == ".." {
			return false
		}
	}
	return true
}

// parseAddress takes the text as it stands: table formats differ in whether
// they escape paths, so each unescapes its own.
func parseAddress(uri string) (address, error) {
	scheme := schemeOf(uri)
	switch {
	case slices.Contains([]string{"s3", "s3a", "s3n"}, scheme):
		bucket, key, _ := strings.Cut(uri[len(scheme+"://"):], "/")
		if !isPlain(key) {
			key = path.Clean("/" + key)
		}
		if bucket == "" {
			return address{}, fault.Invalidf("%s names no bucket", uri)
		}
		return address{bucket, strings.Trim(key, "/")}, nil
	case scheme == "file":
		host, name, _ := strings.Cut(uri[len("file://"):], "/")
		if host != "" && host != "localhost" {
			return address{}, fault.Unsupportedf("files on another host (%s)", uri)
		}
		uri = "/" + name
	case scheme != "":
		return address{}, fault.Unsupportedf("the URI scheme %q (%s)", scheme, uri)
	}
	return address{path: path.Clean(strings.TrimPrefix(uri, "file:"))}, nil
}

func (a address) within(place Location) (Location, bool) {
	inner, ok := a.path, false
	switch s := place.Store.(type) {
	case *Bucket:
		ok = a.bucket == s.name
	case *Disk:
		if a.bucket == "" {
			inner, ok = s.relative(a.path)
		}
	}
	_, isBelow := below(place.Path, inner)
	return Location{place.Store, inner}, ok && isBelow
}

// relative turns an absolute path into one of the store, whether it spells the
// root as the configuration does or with its links resolved.
func (d *Disk) relative(absolute string) (string, bool) {
	within := func(root string) (string, bool) {
		return below(strings.TrimPrefix(filepath.ToSlash(root), "/"), strings.TrimPrefix(absolute, "/"))
	}
	if inner, ok := within(d.root); ok {
		return inner, true
	}
	if root, err := filepath.EvalSymlinks(d.root); err == nil {
		return within(root)
	}
	return "", false
}

// Unescape decodes percent escapes once. Text that is no valid escape, such as
// "100%", was never escaped and stays as it is.
func Unescape(text string) string {
	if plain, err := url.PathUnescape(text); err == nil {
		return plain
	}
	return text
}
