package project

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestCommittedFilesKeepTheirMeaning(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/setup.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	f := open(t, files)
	var got []string
	for _, d := range slices.Concat(f.Invocable(), f.Agents()) {
		got = append(got, fmt.Sprintf("%s %s|%s|%s|%s|%q|%q|%s", d.Kind, d.Name, d.Description, d.Hint, d.Model, d.Allow, d.Tools, f.Expand(d, "7", nil).Text))
	}
	wantInOrder(t, strings.Join(got, "\n"),
		`skill release|Cuts a release.|||["shell(git tag *)"]|[]|`, "Tag 7.",
		`command git:fix|Fixes an issue.|[number] [branch]||[]|[]|Fix 7.`,
		`agent reader|Reads code.||haiku|[]|["read_file" "grep_search"]|Only read.`)
	wantInOrder(t, f.Nested([]string{filepath.Join(f.opts.Dirs.Workspace, "main.go")}, ""), "Run gofmt.")
	if notes := f.Notes(); !slices.Equal(notes, []string{"uses tabs", "port is 8080"}) || f.warnings != "" {
		t.Errorf("the notes are %q, with the warnings %q", notes, f.warnings)
	}
}
