package folder

import (
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"flightd/catalog/internal/table"
	"flightd/internal/fault"
	"flightd/internal/names"
	"flightd/internal/store"
	"flightd/internal/vector"
)

// guesses are the types that a partition column may take by itself. Each form
// prints back as it was written, so 007 is no number.
var guesses = []struct {
	form *regexp.Regexp
	typ  *vector.Type
}{
	{regexp.MustCompile(`^(0|-?[1-9]\d*)$`), vector.Int64},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d$`), vector.Date},
	{regexp.MustCompile(`^\d{4}-\d\d-\d\d[ T]\d\d:\d\d:\d\d(\.\d{1,6}0{0,3})?$`), vector.Timestamp},
}

// IsPartition reports whether a folder's name has the form key=value.
func IsPartition(name string) bool { return strings.IndexByte(name, '=') > 0 }

type pair struct{ key, value string }

// pairsOf decodes the key=value folders of a path. Of two with one key the inner wins.
func pairsOf(folder string) []pair {
	var pairs []pair
	for name := range strings.SplitSeq(folder, "/") {
		if key, value, _ := strings.Cut(name, "="); IsPartition(name) {
			key = store.Unescape(key)
			pairs = slices.DeleteFunc(pairs, func(p pair) bool { return strings.EqualFold(p.key, key) })
			pairs = append(pairs, pair{key, store.Unescape(value)})
		}
	}
	return pairs
}

// folderOf returns the folder of a file of the table, from the table's top.
func (l *Loader) folderOf(f *file) string {
	inner, _ := l.root.Relative(f.Location())
	folder, _ := path.Split(inner)
	return folder
}

// partitionColumns returns the fields with one more for each key of the files'
// folders. A key that the files hold too keeps its place.
func (l *Loader) partitionColumns(fields []vector.Field, files []*file) ([]vector.Field, error) {
	var keys []string
	values, previous := map[string]map[string]bool{}, ""
	for _, f := range files {
		folder := l.folderOf(f)
		if folder == previous {
			continue
		}
		previous = folder
		for _, p := range pairsOf(folder) {
			folded := strings.ToLower(p.key)
			if values[folded] == nil {
				keys, values[folded] = append(keys, p.key), map[string]bool{}
			}
			values[folded][p.value] = true
		}
	}
	for key := range l.options.PartitionTypes {
		if values[strings.ToLower(key)] == nil && len(keys) > 0 {
			return nil, fault.Invalidf("partition_types names %q, which no folder has as its key%s", key, names.Hint(key, keys))
		}
	}
	for _, key := range keys {
		at := vector.FindField(fields, key)
		if at < 0 {
			at, fields = len(fields), append(fields, vector.Field{Name: key})
		}
		fields[at].Type = l.partitionType(key, fields[at].Type, slices.Collect(maps.Keys(values[strings.ToLower(key)])))
	}
	return fields, nil
}

// partitionType prefers the configured type, then the type in the files, then a guess.
func (l *Loader) partitionType(key string, stored *vector.Type, values []string) *vector.Type {
	for name, t := range l.options.PartitionTypes {
		if strings.EqualFold(name, key) {
			return t
		}
	}
	var parser table.Parser
	fits := func(t *vector.Type, form *regexp.Regexp) bool {
		return !slices.ContainsFunc(values, func(text string) bool {
			x, err := partitionValue(&parser, text, t)
			return err != nil || !x.Null && form != nil && !form.MatchString(text)
		})
	}
	if stored != nil && stored.Kind != vector.KindNull && !stored.IsNested() && fits(stored, nil) {
		return stored
	}
	// A template's folders are never all seen, so the next one may be hour=09.
	if l.options.Template != nil || !slices.ContainsFunc(values, func(text string) bool { return !isAbsent(text) }) {
		return vector.Text
	}
	for _, guess := range guesses {
		if fits(guess.typ, guess.form) {
			return guess.typ
		}
	}
	return vector.Text
}

// isAbsent reports whether a value is NULL in a column that is not text.
func isAbsent(text string) bool {
	return text == table.NullPartition || text == "" || strings.EqualFold(text, "null")
}

// MeansNull reports whether a folder's value is NULL in a column of a type.
func MeansNull(text string, t *vector.Type) bool {
	return text == table.NullPartition || t.Kind != vector.KindText && isAbsent(text)
}

func partitionValue(parser *table.Parser, text string, t *vector.Type) (vector.Value, error) {
	if MeansNull(text, t) {
		return vector.NullValue(t), nil
	}
	return parser.Parse(text, t)
}

// constantsOf returns the values that a folder's path gives to the fields.
func (l *Loader) constantsOf(parser *table.Parser, fields []vector.Field, folder string) ([]table.Constant, error) {
	var constants []table.Constant
	for _, p := range pairsOf(folder) {
		at := vector.FindField(fields, p.key)
		if at < 0 {
			continue
		}
		value, err := partitionValue(parser, p.value, fields[at].Type)
		if err != nil {
			return nil, fault.Invalidf("partition %s of %s: %w", names.Quote(p.key), l.root.Join(folder), err)
		}
		constants = append(constants, table.Constant{Field: at, Value: value})
	}
	return constants, nil
}
