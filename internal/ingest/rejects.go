package ingest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"unicode/utf8"

	"flightd/internal/ingest/record"
)

// rejects is the file of bad records, as JSON lines. Those of a round wait in a
// temporary file, since the round may be run again. Nil drops them.
type rejects struct {
	file, spool *os.File
	spooled     int64
}

// reject is a line of the file.
type reject struct {
	Source    string `json:"source"`
	Line      int64  `json:"line,omitempty"`
	Row       int64  `json:"row,omitempty"`
	Partition *int32 `json:"partition,omitempty"`
	Offset    *int64 `json:"offset,omitempty"`
	Reason    string `json:"reason"`
	Record    string `json:"record,omitempty"`
	Bytes     []byte `json:"record_base64,omitempty"`
}

func openRejects(path string) (_ *rejects, err error) {
	r := &rejects{}
	if r.file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666); err != nil {
		return nil, fmt.Errorf("--rejects: %w", err)
	}
	return r, nil
}

func (r *rejects) add(bad []*record.Bad) (err error) {
	if r == nil || len(bad) == 0 {
		return nil
	}
	if r.spool == nil {
		if r.spool, err = os.CreateTemp("", "flightd-rejects-*"); err != nil {
			return fmt.Errorf("--rejects: %w", err)
		}
		os.Remove(r.spool.Name()) // so that a crash leaves nothing
	}
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	encoder.SetEscapeHTML(false)
	for _, b := range bad {
		if err := encoder.Encode(rejectOf(b)); err != nil {
			return err
		}
	}
	if _, err := r.spool.WriteAt(lines.Bytes(), r.spooled); err != nil {
		return fmt.Errorf("--rejects: %w", err)
	}
	r.spooled += int64(lines.Len())
	return nil
}

func rejectOf(bad *record.Bad) reject {
	line := reject{Source: bad.Name, Reason: bad.Reason, Bytes: bad.Text}
	if utf8.Valid(bad.Text) {
		line.Record, line.Bytes = string(bad.Text), nil
	}
	switch bad.Unit {
	case record.Line:
		line.Line = bad.Number
	case record.Row:
		line.Row = bad.Number
	case record.Offset:
		line.Partition, line.Offset = &bad.Partition, &bad.Number
	}
	return line
}

func (r *rejects) publish() error {
	if r == nil || r.spooled == 0 {
		return nil
	}
	_, err := io.Copy(r.file, io.NewSectionReader(r.spool, 0, r.spooled))
	if info, unknown := r.file.Stat(); err == nil && unknown == nil && info.Mode().IsRegular() {
		err = r.file.Sync()
	}
	if r.forget(); err != nil {
		return fmt.Errorf("--rejects: %w", err)
	}
	return nil
}

func (r *rejects) forget() {
	if r != nil {
		r.spooled = 0
	}
}

func (r *rejects) close() {
	if r == nil {
		return
	}
	r.file.Close()
	if r.spool != nil {
		r.spool.Close()
		os.Remove(r.spool.Name()) // where an open file cannot be removed
	}
}
