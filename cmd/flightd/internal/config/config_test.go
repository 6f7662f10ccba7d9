package config

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/spf13/pflag"

	"flightd/internal/testenv"
)

func load(t *testing.T, file string, args ...string) (*Config, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "flightd.toml")
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	loader := AddFlags(flags, QueryFlags, ServerFlags)
	if err := flags.Parse(append(args, "--config", path)); err != nil {
		return nil, err
	}
	return loader.Load()
}

func TestFlagsOverrideVariablesWhichOverrideTheFile(t *testing.T) {
	t.Setenv("FLIGHTD_THREADS", "2")
	t.Setenv("FLIGHTD_MEMORY_LIMIT", "2GiB")
	t.Setenv("FLIGHTD_SET", "batch_rows=2,timezone=Asia/Tokyo")
	c, err := load(t, "\ufeff"+`
		threads = 1
		memory_limit = "1GiB"
		spill_limit = 1000
		insecure = true
		idle_timeout = "90m"
		lake = "data"
		[settings]
		batch_rows = 1
		time_zone = "UTC"
		preserve_order = false
	`, "--memory-limit", "3000000001", "--set", "BATCH_ROWS=3", "--insecure=false")
	if err != nil {
		t.Fatal(err)
	}
	got := fmt.Sprint(c.Threads, int64(c.MemoryLimit), int64(c.SpillLimit), c.Insecure, c.IdleTimeout.Duration == 90*time.Minute, c.Settings, " ", c.Listen)
	if want := "2 3000000001 1000 false true map[batch_rows:3 preserve_order:false timezone:Asia/Tokyo] 127.0.0.1:32010"; got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if _, err := os.Stat(filepath.Join(c.Lake, "..", "flightd.toml")); err != nil {
		t.Errorf("the lake %s is not beside the file", c.Lake)
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for file, want := range map[string]string{
		"\nthread = 1":                          `line 2: unknown key "thread"; did you mean "threads"?`,
		"[users.ana]\ntabels = []":              `line 2: unknown key "users.ana.tabels"; did you mean "tables"?`,
		"[users]\nana = { tabels = [] }":        `did you mean "tables"?`,
		"[user.ana]\ntables = []":               `did you mean "users"?`,
		"[[iceberg_catalogs]]\nurl = ''":        `did you mean "uri"?`,
		"[tls]\nthreads = 1":                    "the keys here are certificate, key, client_ca",
		"[users.ana]\npassword = 'hunter2'":     "flightd hash-password",
		"signing_key = hunter2":                 "line 1, column 15",
		"threads = 'hunter2'":                   "line 1, column 11: this key takes a number",
		"[users.a]\ntokens = 'hunter2'":         "takes a list",
		"threads = -1":                          "threads must be",
		"[limits]\nquery_timout = 1":            `did you mean "query_timeout"?`,
		"log_format = 'xml'":                    "text or json",
		"memory_limit = 'lots'":                 `"lots" is not a size`,
		"memory_limit = '1,5GB'":                `is not a size`,
		"memory_limit = 4":                      "such as 4GiB",
		"idle_timeout = 30":                     "is not a duration",
		"[settings]\nsubfield_prunning = false": `did you mean "subfield_pruning"?`,
	} {
		if _, err := load(t, file); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%q: %v, want %s", file, err, want)
		}
	}
}

func TestAnEmptyListOfTablesGrantsNothing(t *testing.T) {
	c, err := load(t, "[users.none]\ntables = []\n[users.all]")
	if err != nil {
		t.Fatal(err)
	}
	if config, _ := c.ServerConfig(); config.Users["none"].Tables == nil || config.Users["all"].Tables != nil || len(config.Users) != 2 {
		t.Errorf("users = %#v", config.Users)
	}
}

func TestTheDefaultMemoryLimitFollowsTheTightestGroup(t *testing.T) {
	root := fstest.MapFS{}
	for _, step := range []struct {
		file, text string
		want       Size
	}{
		{"proc/self/cgroup", "0::/pod/app\n", assumedLimit},
		{"proc/meminfo", "MemTotal:   1000 kB\nMemFree: 1 kB\n", 716_800},
		{"sys/fs/cgroup/pod/app/memory.max", "max\n", 716_800},
		{"sys/fs/cgroup/pod/memory.max", "500000\n", 350_000},
		{"sys/fs/cgroup/memory/memory.limit_in_bytes", "100000\n", 70_000},
	} {
		root[step.file] = &fstest.MapFile{Data: []byte(step.text)}
		if got := memoryLimitOf(root); got != step.want {
			t.Errorf("with %s: %d, want %d", step.file, got, step.want)
		}
	}
}

// keysIn lists the keys of a table of the file, at any depth.
func keysIn(table reflect.Type) (keys []string) {
	for table.Kind() == reflect.Pointer || table.Kind() == reflect.Slice || table.Kind() == reflect.Map {
		table = table.Elem()
	}
	if table.Kind() != reflect.Struct {
		return nil
	}
	for field := range table.Fields() {
		if key := field.Tag.Get("toml"); key != "" && key != "-" {
			keys = append(append(keys, key), keysIn(field.Type)...)
		}
	}
	return keys
}

func TestTheShippedFileShowsEveryKey(t *testing.T) {
	shipped, err := os.ReadFile(filepath.Join(testenv.Root(t), "packaging", "flightd.toml"))
	if err != nil {
		t.Fatal(err)
	}
	whole := regexp.MustCompile(`(?m)^#(\S)`).ReplaceAllString(string(shipped), "$1")
	if _, err := load(t, whole); err != nil {
		t.Error(err)
	}
	for _, key := range keysIn(reflect.TypeFor[Config]()) {
		if !regexp.MustCompile(`(?m)^\[*` + key + `[ .\]]`).MatchString(whole) {
			t.Errorf("packaging/flightd.toml lacks %s", key)
		}
	}
}

func TestOnlySomeChangesNeedARestart(t *testing.T) {
	before, _ := load(t, "threads = 1\nreplicas = ['grpc://a:1']")
	after, _ := load(t, "threads = 2\nreplicas = ['grpc://a:1']\nhttp = ':1'\n[users.ana]\n[limits]\nconnections = 5")
	if got := fmt.Sprint(before.NeedRestart(after)); got != "[threads http]" {
		t.Errorf("got %s", got)
	}
}
