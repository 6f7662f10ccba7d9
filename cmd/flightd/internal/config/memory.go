package config

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	// memoryPercent leaves room for Go's headroom and the page cache.
	memoryPercent = 70
	// assumedLimit is for a system that does not tell its memory as Linux does.
	assumedLimit = 4 << 30
)

// DefaultMemoryLimit returns a share of the machine's memory, or of the container's.
func DefaultMemoryLimit() Size { return memoryLimitOf(os.DirFS("/")) }

var (
	totalMemory  = regexp.MustCompile(`(?m)^MemTotal:\s*(\d+) kB`)
	unifiedGroup = regexp.MustCompile(`(?m)^0::(/.*)$`)
)

func memoryLimitOf(root fs.FS) Size {
	read := func(name string) string {
		text, _ := fs.ReadFile(root, name) // an absent file sets no limit
		return strings.TrimSpace(string(text))
	}
	var limits []int64
	add := func(number string, unit int64) {
		if n, err := strconv.ParseInt(number, 10, 64); err == nil && n > 0 {
			limits = append(limits, n*unit)
		}
	}
	if match := totalMemory.FindStringSubmatch(read("proc/meminfo")); match != nil {
		add(match[1], 1024)
	}
	add(read("sys/fs/cgroup/memory/memory.limit_in_bytes"), 1)
	add(read("sys/fs/cgroup/memory.max"), 1)
	if match := unifiedGroup.FindStringSubmatch(read("proc/self/cgroup")); match != nil {
		for group := path.Clean(match[1]); group != "/"; group = path.Dir(group) {
			add(read(path.Join("sys/fs/cgroup", group, "memory.max")), 1)
		}
	}
	if len(limits) == 0 {
		return assumedLimit
	}
	return Size(slices.Min(limits) / 100 * memoryPercent)
}
