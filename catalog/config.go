package catalog

import (
	"log/slog"
	"strings"
	"time"

	"flightd/catalog/internal/folder"
	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/vector"
)

// Config says where a lake's tables are. A place is a local path, or a URI such
// as s3://bucket/prefix.
type Config struct {
	// Root holds tables and NAME.db schemas, or is itself one table. It may be
	// empty if there are Tables or Catalogs.
	Root string
	// Tables adds tables that lie anywhere, or sets options of those in Root. A
	// key is TABLE or SCHEMA.TABLE.
	Tables map[string]TableConfig
	// Catalogs are Iceberg REST catalogs, whose namespaces become schemas.
	Catalogs []RESTConfig
	// Allow lists further places that a table's metadata may point into.
	Allow []string
	// MetadataTTL is the greatest age of a listing. Zero means 1 s on disk and
	// 10 s elsewhere, and a negative value lists for every query.
	MetadataTTL time.Duration
	S3          S3Config
	// Writable lets tables be created and changed. Root then need not exist yet.
	Writable bool
	// Log is told of ignored files and unreadable places. Nil means slog.Default.
	Log *slog.Logger
}

// TableConfig places one table. All but Path are for plain Parquet folders.
type TableConfig struct {
	// Path is a folder, a Parquet file or an Iceberg metadata file. Empty means
	// the table of this name in Root.
	Path string
	// PartitionTypes fixes the SQL types of key=value columns.
	PartitionTypes map[string]string
	// Template, such as {yyyy}/{MM}/{dd}/{HH}, tells which span of TimeColumn
	// each folder holds, in UTC, give or take Lateness.
	Template   string
	TimeColumn string
	Lateness   time.Duration
	// SchemaFiles, unless zero, is how many files' footers decide the columns.
	SchemaFiles int
}

// S3Config says how to reach an S3-compatible service. What is empty is taken
// from where AWS's own tools look.
type S3Config struct {
	// Endpoint is a URL such as http://localhost:8333. Empty means AWS.
	Endpoint string
	Region   string
	// PathStyle, unless nil, says whether the bucket is named in the path or in
	// the host. The default is the host for AWS and the path for other services.
	PathStyle       *bool
	AccessKeyID     string
	SecretAccessKey string
	SessionToken    string
	// Anonymous sends no credentials, and looks for none.
	Anonymous bool
}

// RESTConfig says how to reach an Iceberg REST catalog. Its tables must lie in
// Root, in Allow or in a Warehouse that is a place.
type RESTConfig struct {
	URI       string
	Warehouse string
	// Token is a bearer token. Credential is CLIENT_ID:CLIENT_SECRET, which is
	// exchanged for one at TokenURI, by default the catalog's own, for Scope.
	Token      string
	Credential string
	TokenURI   string
	Scope      string
}

var partitionTypes = map[string]*vector.Type{
	"VARCHAR": vector.Text, "TEXT": vector.Text, "STRING": vector.Text, "BOOLEAN": vector.Bool,
	"TINYINT": vector.Int8, "SMALLINT": vector.Int16, "INTEGER": vector.Int32, "INT": vector.Int32, "BIGINT": vector.Int64,
	"FLOAT": vector.Float32, "DOUBLE": vector.Float64, "UUID": vector.UUID,
	"DATE": vector.Date, "TIMESTAMP": vector.Timestamp, "TIMESTAMPTZ": vector.TimestampTZ,
}

func (c TableConfig) options() (folder.Options, error) {
	options := folder.Options{PartitionTypes: map[string]*vector.Type{}, SchemaFiles: c.SchemaFiles}
	for key, name := range c.PartitionTypes {
		t := partitionTypes[strings.ToUpper(name)]
		if t == nil {
			t = table.DecimalType(name)
		}
		if t == nil {
			return options, fault.Invalidf("partition %q cannot have the type %q; use one such as VARCHAR, BIGINT, DECIMAL(9,2) or DATE", key, name)
		}
		options.PartitionTypes[key] = t
	}
	var err error
	switch {
	case c.SchemaFiles < 0:
		err = fault.Invalidf("schema_files is negative")
	case c.Template != "":
		options.Template, err = folder.ParseTemplate(c.Template, c.TimeColumn, c.Lateness)
	case c.TimeColumn != "" || c.Lateness != 0:
		err = fault.Invalidf("time_column and lateness need a template")
	}
	return options, err
}
