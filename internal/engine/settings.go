package engine

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"flightd/internal/fault"
	"flightd/internal/function/calendar"
	"flightd/internal/names"
	"flightd/internal/vector"
	"flightd/rules"
)

// Settings maps the names of settings to their values.
type Settings map[string]string

// The settings, besides one for each rule.
const (
	batchRows      = "batch_rows"
	catalogSetting = "catalog"
	forceSpill     = "force_spill"
	partitions     = "partitions"
	preserveOrder  = "preserve_order"
	runtimeFilters = "runtime_filters"
	schemaSetting  = "schema"
	simpleTypes    = "simple_types"
	timezone       = "timezone"
	verifyPlans    = "verify_plans"
)

// maxPartitions is about as many tickets as fit in one FlightInfo.
const maxPartitions = 1024

var defaultSettings = func() Settings {
	defaults := Settings{
		batchRows: strconv.Itoa(vector.BatchRows), catalogSetting: CatalogName, schemaSetting: DefaultSchema, timezone: "UTC", partitions: "1",
		preserveOrder: "true", runtimeFilters: "true", forceSpill: "false", simpleTypes: "false", verifyPlans: "false",
	}
	for _, rule := range rules.Names() {
		defaults[rule] = "true"
	}
	return defaults
}()

// DefaultSettings returns every setting, with the value that it has unless configured.
func DefaultSettings() Settings { return maps.Clone(defaultSettings) }

// otherSpellings are DuckDB's and PostgreSQL's names for our settings.
var otherSpellings = map[string]string{
	"preserve_insertion_order": preserveOrder, "search_path": schemaSetting, "time_zone": timezone, "time zone": timezone,
}

func settingName(name string) (string, error) {
	canonical := strings.ToLower(name)
	if ours, ok := otherSpellings[canonical]; ok {
		return ours, nil
	}
	if _, ok := defaultSettings[canonical]; !ok {
		return "", fault.Invalidf("unknown setting %q%s", name, names.Hint(name, slices.Collect(maps.Keys(defaultSettings))))
	}
	return canonical, nil
}

// IsSetting reports whether name names a setting.
func IsSetting(name string) bool {
	name = strings.ToLower(name)
	return defaultSettings[name] != "" || otherSpellings[name] != ""
}

// Setting checks a setting, and returns its name and value in their one spelling.
func Setting(name, value string) (canonicalName, canonicalValue string, err error) {
	if name, err = settingName(name); err != nil {
		return "", "", err
	}
	switch name {
	case batchRows:
		value, err = countValue(name, value, vector.BatchRows)
	case partitions:
		value, err = countValue(name, value, maxPartitions)
	case catalogSetting:
		if !strings.EqualFold(value, CatalogName) {
			return "", "", fault.Invalidf("unknown catalog %q; the only one is %q", value, CatalogName)
		}
		value = CatalogName
	case schemaSetting:
		value, err = schemaValue(value)
	case timezone:
		value, err = zoneValue(value)
	default:
		value, err = switchValue(name, value)
	}
	return name, value, err
}

func countValue(name, value string, most int) (string, error) {
	n, err := strconv.Atoi(value)
	if err != nil || n < 1 || n > most {
		return "", fault.Invalidf("%s takes a number from 1 to %d, not %q", name, most, value)
	}
	return strconv.Itoa(n), nil
}

// schemaValue takes what USE does: a schema, the catalog, or both.
func schemaValue(value string) (string, error) {
	catalog, schema, qualified := strings.Cut(value, ".")
	switch {
	case value == "":
		return "", fault.Invalidf("%s must not be empty", schemaSetting)
	case !strings.EqualFold(catalog, CatalogName):
		return value, nil
	case qualified:
		return schemaValue(schema)
	}
	return DefaultSchema, nil
}

func switchValue(name, value string) (string, error) {
	switch strings.ToLower(value) {
	case "true", "on", "1":
		return "true", nil
	case "false", "off", "0":
		return "false", nil
	}
	return "", fault.Invalidf("%s takes true or false, not %q", name, value)
}

func zoneValue(value string) (string, error) {
	zone, err := calendar.LoadZone(value)
	if err != nil {
		return "", err
	}
	return zone.String(), nil
}

// overridden returns base, or a copy of it with the overrides checked and applied.
func overridden(base, overrides Settings) (Settings, error) {
	if len(overrides) == 0 {
		return base, nil
	}
	merged := maps.Clone(base)
	for name, value := range overrides {
		name, value, err := Setting(name, value)
		if err != nil {
			return nil, err
		}
		merged[name] = value
	}
	return merged, nil
}

// Effective returns every setting's value, given overrides that passed Setting.
func (e *Engine) Effective(overrides Settings) Settings {
	merged := maps.Clone(e.settings)
	maps.Copy(merged, overrides)
	return merged
}

// Brief leaves out the settings that have their built-in values.
func (s Settings) Brief() Settings {
	brief := Settings{}
	for name, value := range s {
		if value != defaultSettings[name] {
			brief[name] = value
		}
	}
	return brief
}

// Complete undoes Brief.
func (s Settings) Complete() Settings {
	all := maps.Clone(defaultSettings)
	maps.Copy(all, s)
	return all
}

// Partitions is how many parts a result may have.
func (s Settings) Partitions() int {
	n, _ := strconv.Atoi(s[partitions]) // Setting has checked it
	return max(n, 1)
}

// PreservesOrder reports whether rows keep the order of their files.
func (s Settings) PreservesOrder() bool { return s[preserveOrder] != "false" }

func (s Settings) isOn(name string) bool { return s[name] == "true" }
