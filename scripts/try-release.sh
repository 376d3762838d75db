#!/usr/bin/env bash
# Tries both ways to install: this machine's archive from dist/, and "go install"
# from this repository's last commit. Each must run the demo, which forges a tool,
# with no Go on the PATH and as a user who is not root.
set -euo pipefail
cd "$(dirname "$0")/.."

module=github.com/mentask-go/mentask
dir=$(mktemp -d)
trap 'chmod -R u+w "$dir"; rm -rf "$dir"' EXIT
chmod 755 "$dir"

try() {
	local as=() home
	home=$(mktemp -d "$dir/home.XXXXXX")
	if [ "$(id -u)" -eq 0 ]; then
		chown 65534:65534 "$home"
		as=(setpriv --reuid=65534 --regid=65534 --clear-groups)
	fi
	"$1" --version | grep -F "$2"
	(cd "$home" && "${as[@]}" env -i HOME="$home" PATH=/nonexistent "$1" demo) | grep -F 'Requests to the model: 0'
}

(cd dist && sha256sum --check --quiet checksums.txt)
tar -C "$dir" -xzf dist/mentask_*_"$(go env GOOS)_$(go env GOARCH)".tar.gz
try "$dir"/mentask_*/mentask "$(git describe --tags --always --dirty)"

# The module is not published, so git is told where it really is.
git clone --quiet --bare . "$dir/origin.git"
commit=$(git rev-parse HEAD)
git -C "$dir/origin.git" update-ref refs/heads/main "$commit"
GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0="url.file://$dir/origin.git.insteadOf" GIT_CONFIG_VALUE_0="https://$module" \
	GOPRIVATE=$module GOBIN="$dir/bin" GOMODCACHE="$dir/modules" GOFLAGS=-trimpath \
	GOPROXY="file://$(go env GOMODCACHE)/cache/download,$(go env GOPROXY)" \
	go install "$module/cmd/mentask@$commit"
try "$dir/bin/mentask" "$(git describe --tags --exact-match 2>/dev/null || echo "${commit:0:12}")"
