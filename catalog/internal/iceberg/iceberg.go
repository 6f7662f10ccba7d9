// Package iceberg reads Apache Iceberg tables of format versions 1 to 3, from a
// folder, a metadata file or a REST catalog.
//
// It decodes the JSON and Avro metadata itself. Filters, statistics and paths
// then go through the same code as every other format's, and manifests are
// cached from one snapshot to the next.
package iceberg

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// Format describes Iceberg's tables.
var Format = &table.Format{
	Name: "Iceberg", Folder: "metadata", Holds: IsMetadata, Mirrors: true,
	NewLoader: func(env *table.Env, root store.Location) table.Loader { return New(env, root, false) },
}

func init() { table.Register(Format) }

// IsMetadata reports whether a name is that of a metadata file.
func IsMetadata(name string) bool {
	return strings.HasSuffix(strings.TrimSuffix(name, ".gz"), ".metadata.json")
}

// Loader is the table.Loader of an Iceberg table.
type Loader struct {
	env *table.Env
	// root is the table's folder, if it was found there and not in a catalog.
	root     store.Location
	metadata func(context.Context) (*metadata, error)

	// These are of the newest snapshot that was loaded.
	schema    *schema
	manifests map[string]*manifest
	state     *table.State
}

// New returns the loader of the table in a folder, or of the one that a metadata file describes.
func New(env *table.Env, at store.Location, isFile bool) *Loader {
	l := &Loader{env: env, root: at, metadata: (&metadataFiles{at: at, isFile: isFile}).current}
	if isFile {
		l.root = at.Join(FolderOf(at.String()))
	}
	return l
}

// FolderOf returns the way from a metadata file to its table's folder.
func FolderOf(metadataFile string) string {
	if path.Base(path.Dir(metadataFile)) == "metadata" {
		return "../.."
	}
	return ".."
}

// Size estimates the bytes that the loader remembers.
func (l *Loader) Size() (bytes int64) {
	for _, m := range l.manifests {
		bytes += m.bytes
	}
	return bytes
}

// view is one metadata file, read with one of its schemas.
type view struct {
	env      *table.Env
	root     store.Location
	metadata *metadata
	schema   *schema
}

// Load reads a snapshot's manifest list, and those of its manifests that are new.
func (l *Loader) Load(ctx context.Context, want table.Want) (*table.State, error) {
	m, err := l.metadata(ctx)
	if err != nil {
		return nil, err
	}
	chosen, source, err := m.choose(want)
	if err != nil {
		return nil, err
	}
	version := fmt.Sprintf("%d@%d", chosen.ID, source.ID)
	v, known := &view{l.env, l.root, m, l.schema}, l.manifests
	if l.schema == nil || l.schema.source != sourceOf(source, m) {
		known = nil
		if v.schema, err = newSchema(source, m); err != nil {
			return nil, err
		}
	} else if l.state.Version == version {
		return l.state, nil
	}
	refs, err := v.manifestsOf(ctx, chosen)
	if err != nil {
		return nil, err
	}
	manifests, err := v.readManifests(ctx, refs, known)
	if err != nil {
		return nil, err
	}
	state := &table.State{Version: version, Fields: table.Fields(v.schema.columns)}
	if state.Files, err = v.filesOf(manifests); err != nil {
		return nil, err
	}
	if chosen.ID == *m.CurrentSnapshot && source.ID == m.CurrentSchema {
		l.schema, l.state, l.manifests = v.schema, state, map[string]*manifest{}
		for i, ref := range refs {
			l.manifests[ref.Path] = manifests[i]
		}
	}
	return state, nil
}

// locate finds a file that the metadata names. Those under the table's recorded
// location are looked for where the table is now, so that a copy reads its own.
func (v *view) locate(uri string) (store.Location, error) {
	if v.root.Store == nil {
		return v.env.Places.Resolve(store.Location{}, uri)
	}
	recorded := strings.TrimRight(withoutScheme(v.metadata.Location), "/") + "/"
	if inner, ok := strings.CutPrefix(withoutScheme(uri), recorded); ok && v.metadata.Location != "" {
		uri = strings.TrimLeft(inner, "/")
	}
	return v.env.Places.Resolve(v.root, uri)
}

// withoutScheme makes file:/a, file:///a and /a alike, and s3://a and s3a://a.
func withoutScheme(uri string) string {
	if rest, ok := strings.CutPrefix(uri, "file:"); ok {
		return "/" + strings.TrimLeft(rest, "/")
	}
	if _, rest, ok := strings.Cut(uri, "://"); ok {
		return "//" + rest
	}
	return strings.TrimPrefix(uri, "./")
}

// manifestsOf returns a snapshot's manifests, the oldest first.
func (v *view) manifestsOf(ctx context.Context, s *snapshot) ([]*manifestRef, error) {
	var refs []*manifestRef
	for _, uri := range s.Manifests {
		refs = append(refs, &manifestRef{Path: uri})
	}
	switch {
	case s.KeyID != "":
		return nil, fault.Unsupportedf("Iceberg encryption")
	case s.ManifestList != "":
		at, err := v.locate(s.ManifestList)
		if err == nil {
			err = table.ReadAvro(ctx, at, 0, func(_ map[string][]byte, ref *manifestRef) error {
				refs = append(refs, ref)
				return nil
			})
		}
		if err != nil {
			return nil, err
		}
	case s.Manifests == nil && s.ID != noSnapshot:
		return nil, fault.Corruptf("its snapshot %d has no manifest list", s.ID)
	}
	slices.Reverse(refs)
	return refs, nil
}

func (v *view) readManifests(ctx context.Context, refs []*manifestRef, known map[string]*manifest) ([]*manifest, error) {
	manifests := make([]*manifest, len(refs))
	if len(refs) == 0 {
		return nil, nil
	}
	first, err := v.locate(refs[0].Path)
	if err != nil {
		return nil, err
	}
	return manifests, table.Each(ctx, first.Store, len(refs), func(ctx context.Context, i int) (err error) {
		if manifests[i] = known[refs[i].Path]; manifests[i] == nil {
			manifests[i], err = v.readManifest(ctx, refs[i])
		}
		return err
	})
}

func (v *view) filesOf(manifests []*manifest) ([]table.File, error) {
	deletes, err := v.indexDeletes(manifests)
	if err != nil {
		return nil, err
	}
	var files []table.File
	for _, m := range manifests {
		for i := range m.data {
			file := m.data[i].File
			file.Deleted = deletes.deletedIn(&m.data[i])
			files = append(files, file)
		}
	}
	return files, nil
}
