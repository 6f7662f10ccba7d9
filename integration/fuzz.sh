#!/bin/sh
# Runs each Fuzz function of the module for a time, and fails if any did.
# Go keeps a failing input in the package's testdata/fuzz, where it is a seed.
#
#     integration/fuzz.sh [TIME [PATTERN]]     such as 10m 'reader|Ticket'
set -eu
cd "$(dirname "$0")/.."
binary=$(mktemp) failed=
trap 'rm -f "$binary"' EXIT
for target in $(grep -rHo --include='*_test.go' --exclude-dir=.tools '^func Fuzz[A-Za-z0-9_]*' . |
	sed 's|/[^/]*:func |:|' | grep -E "${2:-.}" | sort); do
	echo "== $target"
	# Each input costs a pass over all coverage counters, so only our packages get them.
	go test -c -o "$binary" -gcflags=flightd/...=-d=libfuzzer "${target%:*}"
	(cd "${target%:*}" && "$binary" -test.run '^$' -test.fuzz "^${target#*:}\$" -test.fuzztime "${1:-10m}" \
		-test.fuzzminimizetime 100x -test.fuzzcachedir "$(go env GOCACHE)/fuzz/flightd") ||
		failed="$failed $target"
done
[ -z "$failed" ] || { echo "failed:$failed" >&2 && exit 1; }
