#!/bin/sh
# Runs each Fuzz function of the module for a time, and fails if any did.
# Go keeps a failing input in the package's testdata/fuzz, where it is a seed.
#
#     integration/fuzz.sh [TIME [PATTERN]]     such as 10m 'reader|Ticket'
set -eu
cd "$(dirname "$0")/.."
failed=
for target in $(grep -rHo --include='*_test.go' --exclude-dir=.tools '^func Fuzz[A-Za-z0-9_]*' . |
	sed 's|/[^/]*:func |:|' | grep -E "${2:-.}" | sort); do
	echo "== $target"
	go test "${target%:*}" -run '^$' -fuzz "^${target#*:}\$" -fuzztime "${1:-10m}" -fuzzminimizetime 100x ||
		failed="$failed $target"
done
[ -z "$failed" ] || { echo "failed:$failed" >&2 && exit 1; }
