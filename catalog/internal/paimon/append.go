package paimon

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/google/uuid"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// formatVersion is that of the schema and snapshot files that are written.
const formatVersion = 3

// fullSnapshot is a snapshot file with all that a writer must say.
type fullSnapshot struct {
	Version int `json:"version"`
	snapshot
	IndexManifest *string           `json:"indexManifest,omitempty"`
	User          string            `json:"commitUser"`
	Identifier    int64             `json:"commitIdentifier"`
	Kind          string            `json:"commitKind"`
	TotalRows     int64             `json:"totalRecordCount"`
	DeltaRows     int64             `json:"deltaRecordCount"`
	Watermark     *int64            `json:"watermark,omitempty"`
	Properties    map[string]string `json:"properties,omitempty"`
}

// Appender makes one commit to an append table, which it creates if need be.
type Appender struct {
	*Loader
	snapshots numbered
}

// NewAppender looks at a table's folder. The commit fails if another comes first.
func NewAppender(ctx context.Context, env *table.Env, root store.Location) (a *Appender, err error) {
	a = &Appender{Loader: New(env, root)}
	if a.snapshots, err = a.list(ctx, "snapshot"); err != nil {
		return nil, err
	}
	a.schemaFiles, err = a.list(ctx, "schema")
	return a, err
}

// Exists reports whether the table has been created, which its schema is the last step of.
func (a *Appender) Exists() bool { return len(a.schemaFiles) > 0 }

// Property returns the value that the newest snapshot with some property gives it, or "".
// It fails if only an expired snapshot could tell.
func (a *Appender) Property(ctx context.Context, key string) (string, error) {
	ids := a.snapshots.sorted()
	for _, id := range slices.Backward(ids) {
		var s fullSnapshot
		if err := table.ReadJSON(ctx, a.snapshots[id].Location(), &s); err != nil || s.Properties[key] != "" {
			return s.Properties[key], err
		}
	}
	if len(ids) > 0 && ids[0] > 1 {
		return "", fault.Invalidf("the snapshots of %s that flightd committed have expired, so it cannot tell what they added; name a new table", a.root)
	}
	return "", nil
}

// Commit adds files that were written to the definition, which must be the one
// that the table was created with. After any error but store.ErrUnconfirmed
// they are not part of the table.
func (a *Appender) Commit(ctx context.Context, d *Definition, files []NewFile, properties map[string]string) error {
	previous, err := a.previous(ctx)
	if err != nil {
		return err
	}
	next := fullSnapshot{
		Version: formatVersion, snapshot: snapshot{ID: previous.ID + 1, Time: time.Now().UnixMilli()},
		IndexManifest: previous.IndexManifest, Watermark: previous.Watermark,
		User: uuid.NewString(), Identifier: math.MaxInt64, Kind: "APPEND", Properties: properties,
	}
	for _, file := range files {
		next.DeltaRows += file.Rows
	}
	if next.TotalRows = previous.TotalRows + next.DeltaRows; a.Exists() {
		next.Schema = slices.Max(a.schemaFiles.sorted())
	}
	if err := a.writeManifests(ctx, d, files, previous, &next); err != nil {
		return err
	}
	if err := a.publish(ctx, "snapshot", next.ID, next); err != nil {
		return err
	}
	if !a.Exists() {
		if err := a.publish(ctx, "schema", 0, d.schemaFile(next.Time)); err != nil {
			return fmt.Errorf("%w: %w", store.ErrUnconfirmed, err)
		}
	}
	_ = a.root.Join("snapshot", "LATEST").Put(ctx, fmt.Append(nil, next.ID)) // only a hint
	return nil
}

func (a *Appender) previous(ctx context.Context) (*fullSnapshot, error) {
	s := &fullSnapshot{}
	if len(a.snapshots) == 0 {
		return s, nil
	}
	return s, table.ReadJSON(ctx, a.snapshots[slices.Max(a.snapshots.sorted())].Location(), s)
}

func (a *Appender) publish(ctx context.Context, kind string, id int64, contents any) error {
	text, err := json.MarshalIndent(contents, "", "  ")
	if err != nil {
		return err
	}
	err = a.root.Join(kind, fmt.Sprint(kind, "-", id)).PutIfAbsent(ctx, text)
	if errors.Is(err, fs.ErrExist) {
		return fault.Errorf(fault.Stale, "another writer has committed to %s meanwhile; run again", a.root)
	}
	return err
}
