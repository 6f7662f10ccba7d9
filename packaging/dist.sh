#!/bin/sh
# Builds a release into $DIST (default: dist): a static archive for each
# platform, the Python wheel, and SHA256SUMS.
#
#     packaging/dist.sh [OS/ARCH...]
set -eu
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "${DIST:=$root/dist}"
DIST=$(cd "$DIST" && pwd)
cd "$root"
[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64

version=$(sed -n 's/^const Version = "\(.*\)"$/\1/p' internal/release/release.go)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
rm -f "$DIST"/flightd-*.tar.gz "$DIST"/flightd-*.whl "$DIST/SHA256SUMS"

for platform; do
	os=${platform%/*} arch=${platform#*/}
	name=flightd-${version:?}-$os-$arch
	echo "building $name" >&2
	mkdir "$stage/$name"
	CGO_ENABLED=0 GOOS=$os GOARCH=$arch go build -trimpath -ldflags='-s -w' -o "$stage/$name/flightd" ./cmd/flightd
	cp -R README.md docs packaging/flightd.toml "$stage/$name"
	[ "$os" != linux ] || cp packaging/flightd.service "$stage/$name"
	tar -C "$stage" --owner=0 --group=0 -czf "$DIST/$name.tar.gz" "$name"
done

"${PYTHON:-python3}" -m pip wheel --quiet --disable-pip-version-check --no-deps --wheel-dir "$DIST" ./clients/python

cd "$DIST"
if command -v sha256sum >/dev/null; then set -- sha256sum; else set -- shasum -a 256; fi
"$@" flightd-*.tar.gz flightd-*.whl >SHA256SUMS
cat SHA256SUMS
