package delta

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"time"

	"flightd/internal/fault"
	"flightd/internal/store"
)

// versionAt returns the last version that was committed by a time. A commit's
// time is that of its file, or is written in it where the table says so.
func (l *Loader) versionAt(ctx context.Context, log *listing, at time.Time) (int64, error) {
	settings := l.newest.metadata.Configuration
	firstStamped := log.newest + 1
	if says(settings, "delta.enableInCommitTimestamps", "true") && slices.Contains(l.newest.protocol.WriterFeatures, "inCommitTimestamp") {
		firstStamped, _ = strconv.ParseInt(settings["delta.inCommitTimestampEnablementVersion"], 10, 64) // absent: from the start
		firstStamped = max(firstStamped, log.oldest)
	}
	low, high := firstStamped, log.newest+1
	for low < high {
		middle := low + (high-low)/2
		stamp, err := l.stampOf(ctx, middle)
		if err != nil {
			return 0, err
		}
		if stamp > at.UnixMilli() {
			high = middle
		} else {
			low = middle + 1
		}
	}
	if low > firstStamped {
		return low - 1, nil
	}
	// Clocks may step back, so the first commit that is too young ends the search.
	found := int64(-1)
	for _, version := range slices.Sorted(maps.Keys(log.commits)) {
		if version >= firstStamped || modified(log.commits[version]).After(at) {
			break
		}
		found = version
	}
	if found < 0 {
		return 0, fault.Invalidf("its log has no version as old as %s", at.UTC().Format(time.RFC3339Nano))
	}
	if _, ok := log.commits[found+1]; !ok && found < log.newest {
		return 0, fault.Invalidf("its version at %s is unknown, as its log no longer has %s", at.UTC().Format(time.RFC3339Nano), l.commitAt(found+1))
	}
	return found, nil
}

// modified has the precision in which Delta's tools show a commit's time.
func modified(commit store.Entry) time.Time {
	return time.Unix(0, commit.Modified).Truncate(time.Millisecond)
}

func (l *Loader) stampOf(ctx context.Context, version int64) (int64, error) {
	actions, err := readJSON(ctx, l.commitAt(version))
	if err != nil {
		return 0, err
	}
	for _, each := range actions {
		if each.CommitInfo != nil && each.CommitInfo.InCommitTimestamp != nil {
			return *each.CommitInfo.InCommitTimestamp, nil
		}
	}
	return 0, fault.Corruptf("%s lacks its inCommitTimestamp", l.commitAt(version))
}
