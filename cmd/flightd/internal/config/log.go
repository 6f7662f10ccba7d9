package config

import (
	"fmt"
	"log/slog"
	"os"
)

// openLog makes the log, which goes to standard error.
func (c *Config) openLog() error {
	var level slog.Level
	if level.UnmarshalText([]byte(c.LogLevel)) != nil {
		return fmt.Errorf("the log level is debug, info, warn or error, not %q", c.LogLevel)
	}
	switch options := (&slog.HandlerOptions{Level: level}); c.LogFormat {
	case "text":
		c.Log = slog.New(slog.NewTextHandler(os.Stderr, options))
	case "json":
		c.Log = slog.New(slog.NewJSONHandler(os.Stderr, options))
	default:
		return fmt.Errorf("the log format is text or json, not %q", c.LogFormat)
	}
	return nil
}
