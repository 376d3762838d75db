#!/usr/bin/env bash
# Builds static archives and their checksums into dist/, and on Linux tries both
# ways to install.
#
#   scripts/release.sh [OS/ARCH ...]
#
# The version is the commit's tag or hash, marked if the tree has changes.
set -euo pipefail
cd "$(dirname "$0")/.."

[ $# -gt 0 ] || set -- linux/amd64 linux/arm64 darwin/amd64 darwin/arm64
version=$(git describe --tags --always --dirty)
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
export CGO_ENABLED=0

mkdir -p dist "$stage/common"
rm -f dist/mentask_*.tar.gz dist/checksums.txt
go run -trimpath ./scripts/manual "$stage/common"
scripts/notices.sh --full >"$stage/common/NOTICES.txt"
cp -R LICENSE README.md docs "$stage/common"

for target in "$@"; do
	name=mentask_${version}_${target/\//_}
	cp -R "$stage/common" "$stage/$name"
	GOOS=${target%/*} GOARCH=${target#*/} go vet -trimpath ./...
	GOOS=${target%/*} GOARCH=${target#*/} go build -trimpath -o "$stage/$name/mentask" \
		-ldflags "-s -w -X github.com/mentask-go/mentask/internal/cli.release=$version" ./cmd/mentask
	tar -C "$stage" -czf "dist/$name.tar.gz" "$name"
	echo "dist/$name.tar.gz"
done

cd dist
if command -v sha256sum >/dev/null; then sha256sum mentask_*.tar.gz; else shasum -a 256 mentask_*.tar.gz; fi >checksums.txt

if [[ $(go env GOOS) == linux && " $* " == *" linux/$(go env GOARCH) "* ]]; then
	../scripts/try-release.sh
fi
