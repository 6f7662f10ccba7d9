package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"flightd/internal/names"
)

// readFile never quotes the file's text in an error, since it holds secrets.
func (c *Config) readFile(path string) error {
	text, err := os.ReadFile(path)
	if err == nil {
		text, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), text)
	}
	if err != nil {
		return fmt.Errorf("the configuration file: %w", err)
	}
	err = toml.NewDecoder(bytes.NewReader(text)).DisallowUnknownFields().Decode(c)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		first := &unknown.Errors[0]
		line, _ := first.Position()
		return fmt.Errorf("%s, line %d: %s", path, line, unknownKey(first.Key()))
	}
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, column := malformed.Position()
		return fmt.Errorf("%s, line %d, column %d: %s", path, line, column, plainly(malformed))
	}
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	c.anchorPaths(filepath.Dir(path))
	return nil
}

var wrongType = regexp.MustCompile(`cannot decode TOML ([a-z ]+) into .* of type (\S+)`)

const aList = `a list such as ["a", "b"]`

var typeNames = map[string]string{"int": "a number", "bool": "true or false", "string": "text in quotes", "[]string": aList, "config.List": aList}

// plainly rewords the library's account of a value of the wrong type, which names Go's.
func plainly(err error) string {
	if match := wrongType.FindStringSubmatch(err.Error()); match != nil {
		return fmt.Sprintf("this key takes %s, and was given a TOML %s", cmp.Or(typeNames[match[2]], "another type"), match[1])
	}
	return strings.TrimPrefix(err.Error(), "toml: ")
}

// unknownKey follows a key through Config to the part that it lacks, and
// offers the nearest of those that it has there.
func unknownKey(key toml.Key) string {
	message := fmt.Sprintf("unknown key %q", strings.Join(key, "."))
	at := reflect.TypeFor[Config]()
	for i, part := range key {
		for at.Kind() == reflect.Pointer || at.Kind() == reflect.Slice {
			at = at.Elem()
		}
		if at.Kind() == reflect.Map {
			// The library's key lacks the name of an inline table.
			if at = at.Elem(); i < len(key)-1 {
				continue
			}
		}
		if at.Kind() != reflect.Struct {
			break
		}
		known, inner := keysOf(at, part)
		if at = inner; at == nil {
			return message + hint(part, known)
		}
	}
	return message
}

// keysOf returns a table's keys, and the type of the wanted one if it is among them.
func keysOf(table reflect.Type, wanted string) (keys []string, found reflect.Type) {
	for field := range table.Fields() {
		if key := field.Tag.Get("toml"); key != "-" && key != "" {
			if keys = append(keys, key); strings.EqualFold(key, wanted) {
				found = field.Type
			}
		}
	}
	return keys, found
}

func hint(key string, known []string) string {
	if key == "password" {
		return "; passwords are stored as password_hash, which `flightd hash-password` makes"
	}
	return cmp.Or(names.Hint(key, known), "; the keys here are "+strings.Join(known, ", "))
}

// anchorPaths makes relative paths start at the file's own folder.
func (c *Config) anchorPaths(folder string) {
	anchor := func(path *string) {
		if *path != "" && !filepath.IsAbs(*path) && !strings.Contains(*path, "://") {
			*path, _ = filepath.Abs(filepath.Join(folder, *path))
		}
	}
	for _, path := range []*string{&c.Lake, &c.SpillFolder, &c.TLS.Certificate, &c.TLS.Key, &c.TLS.ClientCA} {
		anchor(path)
	}
	for i := range c.Allow {
		anchor(&c.Allow[i])
	}
	for name, table := range c.Tables {
		anchor(&table.Path)
		c.Tables[name] = table
	}
	if c.JWT != nil {
		anchor(&c.JWT.KeySet)
	}
}
