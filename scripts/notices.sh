#!/usr/bin/env bash
# Prints what is linked into mentask, with each one's licence: NOTICES.md. With
# --full it prints their licence and notice files whole, for the archives.
set -euo pipefail
cd "$(dirname "$0")/.."

full=${1:-}
if [ "$full" ]; then
	echo "mentask includes the following software, each under its own terms."
else
	printf '%s\n' '# Notices' '' \
		'mentask includes this software. Each archive holds the full texts, which `scripts/notices.sh --full` prints.' '' \
		'| Software | Licence |' '|---|---|'
fi

section() {
	local name=$1 text kinds=
	shift
	if [ "$full" ]; then
		printf '\n======== %s ========\n\n' "$name"
		cat "$@"
		return
	fi
	text=$(cat "$@" | tr -s '[:space:]' ' ')
	[[ $text != *"Apache License"* ]] || kinds+=", Apache-2.0"
	[[ $text != *"Redistribution and use in source and binary forms"* ]] || kinds+=", BSD"
	[[ $text != *"Permission is hereby granted, free of charge"* ]] || kinds+=", MIT"
	[[ $text != *"Mozilla Public License"* ]] || kinds+=", MPL-2.0"
	kinds=${kinds:-, its own}
	echo "| $name | ${kinds#, } |"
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
