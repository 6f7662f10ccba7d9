package folder

import (
	"context"
	"log/slog"
	"path"
	"strings"

	"flightd/internal/store"
)

// Files with these endings are not opened to see what they are. The first few
// are Parquet that a tool has not finished.
var foreignEndings = strings.Fields(`.tmp .temp .part .partial .inprogress .pending ._copying_ .crdownload .bak
	.crc .csv .tsv .txt .md .json .jsonl .ndjson .log .xml .yaml .yml .toml .html .sql .py .orc .avro .arrow .feather .metadata`)

// IsHidden reports whether a file or folder is no data by its name alone.
func IsHidden(name string) bool {
	return strings.HasPrefix(name, ".") || strings.HasPrefix(name, "_") || strings.HasSuffix(name, "_$folder$")
}

// skipsFolder keeps the partitions of a column such as _date, as Spark does.
func skipsFolder(name string) bool {
	return IsHidden(name) && (name[0] != '_' || !IsPartition(name))
}

// TrimExtension returns a file's name without a Parquet extension, and whether it had one.
func TrimExtension(name string) (string, bool) {
	switch extension := path.Ext(name); strings.ToLower(extension) {
	case ".parquet", ".parq", ".pq":
		return strings.TrimSuffix(name, extension), true
	}
	return name, false
}

const notParquet = "not a Parquet file"

// WhyIgnored tells why a file is not data, or returns "" if it is. Where the
// name does not say, the first bytes do.
func WhyIgnored(ctx context.Context, file store.Entry) (string, error) {
	_, isNamedParquet := TrimExtension(file.Name())
	switch {
	case file.Refused != "":
		return file.Refused, nil
	case file.Size == 0:
		return "an empty file", nil
	case isNamedParquet:
		return "", nil
	}
	name := strings.ToLower(file.Name())
	for _, ending := range foreignEndings {
		if strings.HasSuffix(name, ending) || strings.HasSuffix(name, ending+".gz") {
			return notParquet, nil
		}
	}
	magic := make([]byte, min(file.Size, 4))
	if err := file.ReadAt(ctx, magic, 0); err != nil {
		return "", err
	}
	if string(magic) == "PAR1" || string(magic) == "PARE" {
		return "", nil
	}
	return notParquet, nil
}

// Ignored is a file that is not data, and why.
type Ignored struct {
	File store.Object
	Why  string
}

// maxReported is how many ignored files of one listing are named.
const maxReported = 5

// Report tells the log about ignored files.
func Report(log *slog.Logger, ignored []Ignored) {
	for i, each := range ignored {
		if i == maxReported {
			log.Warn("ignoring more files", "count", len(ignored)-i)
			return
		}
		log.Warn("ignoring a file", "file", each.File.String(), "reason", each.Why)
	}
}
