package config

import (
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"flightd/internal/engine"
)

// Size is a number of bytes, written as 4GiB, 500MB or 1048576.
type Size int64

// Set implements pflag.Value.
func (s *Size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	// The library drops commas, which would read 1,5GB as 15GB.
	if err != nil || bytes > math.MaxInt64/2 || strings.Contains(text, ",") {
		return fmt.Errorf("%q is not a size such as 4GiB or 500MB", text)
	}
	*s = Size(bytes)
	return nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Size) UnmarshalText(text []byte) error { return s.Set(string(text)) }

// Type implements pflag.Value.
func (*Size) Type() string { return "size" }

func (s *Size) String() string {
	if *s == 0 {
		return "0"
	}
	return humanize.IBytes(uint64(*s))
}

// Duration is a length of time, written as 90s, 10m or 12h. It is not an
// integer type, which TOML would fill with a bare number as nanoseconds.
type Duration struct {
	time.Duration
	given bool
}

// Set implements pflag.Value.
func (d *Duration) Set(text string) (err error) {
	if d.Duration, err = time.ParseDuration(text); err != nil {
		return fmt.Errorf("%q is not a duration such as 90s, 10m or 12h", text)
	}
	d.given = true
	return nil
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error { return d.Set(string(text)) }

// Type implements pflag.Value.
func (*Duration) Type() string { return "duration" }

// List is a list in TOML, and items with commas between in a flag.
type List []string

// Set implements pflag.Value.
func (l *List) Set(text string) error {
	*l = strings.Fields(strings.ReplaceAll(text, ",", " "))
	return nil
}

// Type implements pflag.Value.
func (*List) Type() string { return "list" }

func (l *List) String() string { return strings.Join(*l, ",") }

// Settings are the engine's settings. TOML may give a value as text, a boolean or a number.
type Settings map[string]any

// Text returns the values as the engine takes them.
func (s Settings) Text() map[string]string {
	text := make(map[string]string, len(s))
	for name, value := range s {
		text[name] = fmt.Sprint(value)
	}
	return text
}

// override applies each NAME=VALUE. Names are made canonical, so that two
// spellings of one setting replace each other.
func (s *Settings) override(assignments []string) error {
	merged := Settings{}
	put := func(name, value string) error {
		name, value, err := engine.Setting(strings.TrimSpace(name), strings.TrimSpace(value))
		merged[name] = value
		return err
	}
	for name, value := range s.Text() {
		if err := put(name, value); err != nil {
			return err
		}
	}
	for _, assignment := range assignments {
		name, value, ok := strings.Cut(assignment, "=")
		if !ok {
			return fmt.Errorf("--set takes NAME=VALUE, not %q", assignment)
		}
		if err := put(name, value); err != nil {
			return err
		}
	}
	*s = merged
	return nil
}
