package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// action is a line of a commit or a row of a checkpoint. One field at most is set.
type action struct {
	Add        *fileAction `json:"add"`
	Remove     *fileAction `json:"remove"`
	Metadata   *metadata   `json:"metaData"`
	Protocol   *protocol   `json:"protocol"`
	Sidecar    *sidecar    `json:"sidecar"`
	CommitInfo *struct {
		InCommitTimestamp *int64 `json:"inCommitTimestamp"`
	} `json:"commitInfo"`
}

type fileAction struct {
	Path            string            `json:"path"`
	Size            int64             `json:"size"`
	Modified        int64             `json:"modificationTime"`
	PartitionValues map[string]string `json:"partitionValues"` // "" is NULL
	Stats           string            `json:"stats"`
	ParsedStats     json.RawMessage   `json:"stats_parsed"`
	DeletionVector  *deletionVector   `json:"deletionVector"`

	// described is the file as a table with this schema has it.
	described table.File
	schema    *schema
}

// fileKey tells apart the logical files of a table.
type fileKey struct{ path, deletionVector string }

func (a *fileAction) key() fileKey {
	key := fileKey{path: store.Unescape(a.Path)}
	if v := a.DeletionVector; v != nil {
		key.deletionVector = fmt.Sprint(v.StorageType, v.Place, "@", v.Offset)
	}
	return key
}

type metadata struct {
	ID     string `json:"id"`
	Format struct {
		Provider string `json:"provider"`
	} `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Configuration    map[string]string `json:"configuration"`
}

type protocol struct {
	ReaderVersion  int      `json:"minReaderVersion"`
	ReaderFeatures []string `json:"readerFeatures"`
}

type sidecar struct {
	Path string `json:"path"`
	Size int64  `json:"sizeInBytes"`
}

const newestReaderVersion = 3

// knownFeatures are read, or ask nothing of a reader.
var knownFeatures = []string{
	"columnMapping", "deletionVectors", "timestampNtz", "typeWidening", "typeWidening-preview", "v2Checkpoint",
	"vacuumProtocolCheck", "variantType", "variantType-preview", "variantShredding", "variantShredding-preview",
}

func (p *protocol) check() error {
	if p.ReaderVersion > newestReaderVersion {
		return fault.Unsupportedf("Delta reader version %d", p.ReaderVersion)
	}
	for _, feature := range p.ReaderFeatures {
		if !slices.Contains(knownFeatures, feature) {
			return fault.Unsupportedf("the Delta reader feature %q", feature)
		}
	}
	return nil
}

// readJSON returns the actions of a commit, or of a checkpoint in JSON.
func readJSON(ctx context.Context, at store.Location) ([]action, error) {
	data, err := at.Fetch(ctx)
	if err != nil {
		return nil, err
	}
	var actions []action
	for lines := json.NewDecoder(bytes.NewReader(data)); ctx.Err() == nil; {
		var next action
		if err := lines.Decode(&next); errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		} else if err != nil {
			return nil, table.Damaged(at, fmt.Errorf("action %d: %w", len(actions)+1, err))
		}
		actions = append(actions, next)
	}
	return nil, ctx.Err()
}
