#!/bin/sh
# Regenerates the protobuf code. It needs protoc and protoc-gen-go on PATH.
set -eu
cd "$(dirname "$0")/../.."
spec=$(go list -m -f '{{.Dir}}' github.com/substrait-io/substrait)
${PROTOC:-protoc} -I . -I "$spec/proto" --go_out=. --go_opt=module=flightd \
	substrait/extensions/flightd.proto substrait/internal/versionspb/versions.proto
