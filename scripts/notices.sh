#!/usr/bin/env bash
# Prints the licence and notice files of everything that is linked into mentask.
set -euo pipefail
cd "$(dirname "$0")/.."

echo "mentask includes the following software, each under its own terms."
section() {
	printf '\n======== %s ========\n\n' "$1"
	shift
	cat "$@"
}
section "The Go standard library" "$(go env GOROOT)/LICENSE"
for os in linux darwin; do
	GOOS=$os CGO_ENABLED=0 go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}} {{.Dir}}{{end}}{{end}}' ./cmd/mentask
done | LC_ALL=C sort -u | while read -r module dir; do
	files=()
	while IFS= read -r file; do files+=("$file"); done < <(
		find "$dir" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' \) ! -name '*.go' | LC_ALL=C sort
	)
	if [ ${#files[@]} -eq 0 ]; then
		echo "no licence found for $module" >&2
		exit 1
	fi
	section "$module" "${files[@]}"
done
