package delta

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/store"
)

// action is a line of a commit or a row of a checkpoint. One field at most is set.
type action struct {
	Add        *fileAction  `json:"add,omitempty"`
	Remove     *fileAction  `json:"remove,omitempty"`
	Metadata   *metadata    `json:"metaData,omitempty"`
	Protocol   *protocol    `json:"protocol,omitempty"`
	Txn        *application `json:"txn,omitempty"`
	Sidecar    *sidecar     `json:"sidecar,omitempty"`
	CommitInfo *commitInfo  `json:"commitInfo,omitempty"`
}

type fileAction struct {
	Path            string          `json:"path"`
	Size            int64           `json:"size"`
	Modified        int64           `json:"modificationTime,omitzero"`
	Deleted         int64           `json:"deletionTimestamp,omitzero"`
	DataChange      bool            `json:"dataChange"`
	IsExtended      bool            `json:"extendedFileMetadata,omitzero"` // a removal has the size and the partition
	PartitionValues textMap         `json:"partitionValues"`
	Stats           string          `json:"stats,omitzero"`
	ParsedStats     json.RawMessage `json:"stats_parsed,omitzero"`
	DeletionVector  *deletionVector `json:"deletionVector,omitzero"`
	Tags            textMap         `json:"tags,omitzero"`

	// described is the file as a table with this schema has it.
	described table.File
	schema    *schema
}

// fileKey tells apart the logical files of a table.
type fileKey struct{ path, deletionVector string }

func (a *fileAction) key() fileKey {
	key := fileKey{path: store.Unescape(a.Path)}
	// A file that was added as /a may be removed as file:/a or file:///a.
	if rest, ok := strings.CutPrefix(key.path, "file:///"); ok {
		key.path = "/" + rest
	} else if strings.HasPrefix(key.path, "file:/") && !strings.HasPrefix(key.path, "file://") {
		key.path = key.path[len("file:"):]
	}
	if v := a.DeletionVector; v != nil {
		key.deletionVector = fmt.Sprint(v.StorageType, v.Place, "@", v.Offset)
	}
	return key
}

// textMap has "" for NULL.
type textMap map[string]string

// MarshalJSON spells NULL as null, which every reader takes for any type.
func (p textMap) MarshalJSON() ([]byte, error) {
	spelt := make(map[string]*string, len(p))
	for name, text := range p {
		if spelt[name] = nil; text != "" {
			spelt[name] = &text
		}
	}
	return json.Marshal(spelt)
}

type metadata struct {
	ID          string `json:"id"`
	Name        string `json:"name,omitzero"`
	Description string `json:"description,omitzero"`
	Format      struct {
		Provider string            `json:"provider"`
		Options  map[string]string `json:"options"`
	} `json:"format"`
	Schema           string            `json:"schemaString"`
	PartitionColumns []string          `json:"partitionColumns"`
	Created          int64             `json:"createdTime,omitzero"`
	Configuration    map[string]string `json:"configuration"`
}

// says reports whether a property is "true" or "false", which writers take in any letter case.
func says(properties map[string]string, name, truth string) bool {
	return strings.EqualFold(properties[name], truth)
}

type protocol struct {
	ReaderVersion  int      `json:"minReaderVersion"`
	WriterVersion  int      `json:"minWriterVersion"`
	ReaderFeatures []string `json:"readerFeatures,omitzero"`
	WriterFeatures []string `json:"writerFeatures,omitzero"`
}

// application is how far a program that feeds the table has come.
type application struct {
	ID      string `json:"appId"`
	Version int64  `json:"version"`
	Updated int64  `json:"lastUpdated,omitzero"`
}

// commitInfo is free in form, so all that we only write is of any type.
type commitInfo struct {
	InCommitTimestamp *int64 `json:"inCommitTimestamp,omitzero"`
	Timestamp         any    `json:"timestamp"`
	Operation         any    `json:"operation"`
	Parameters        any    `json:"operationParameters"`
	IsBlindAppend     any    `json:"isBlindAppend"`
	Engine            any    `json:"engineInfo"`
	ID                any    `json:"txnId"`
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

// mapsColumns reports whether the property delta.columnMapping.mode counts.
func (p *protocol) mapsColumns() bool {
	return p.ReaderVersion == 2 || slices.Contains(p.ReaderFeatures, "columnMapping")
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
	actions, err := parseActions(ctx, data)
	return actions, table.Damaged(at, err)
}

func parseActions(ctx context.Context, data []byte) (actions []action, _ error) {
	for lines := json.NewDecoder(bytes.NewReader(data)); ctx.Err() == nil; {
		var next action
		if err := lines.Decode(&next); errors.Is(err, io.EOF) && len(actions) > 0 {
			return actions, nil
		} else if err != nil {
			return nil, fmt.Errorf("action %d: %w", len(actions)+1, err)
		}
		actions = append(actions, next)
	}
	return nil, ctx.Err()
}
