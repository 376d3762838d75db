package embedded

import (
	"embed"
	"slices"
	"testing"
	"testing/fstest"
)

func TestAFolderBehavesAsTheCompilersWould(t *testing.T) {
	names := []string{"p", "q/r", "q/s/t", "q/s/u", "q-x", "q.y/z", "q/v", "w"}
	files := map[string][]byte{}
	for _, name := range names {
		files[name] = []byte("text of " + name)
	}
	folder := Value(Folder, files).(embed.FS)
	if err := fstest.TestFS(folder, names...); err != nil {
		t.Error(err)
	}
	if data, _ := folder.ReadFile("q/s/t"); string(data) != "text of q/s/t" {
		t.Errorf("got %q", data)
	}
}

func TestPatternsNameFilesAsInGo(t *testing.T) {
	folder := fstest.MapFS{"a.sql": {}, "my file.txt": {}, "d/x": {}, "d/.hidden": {}, "d/_e/y": {}, "d/e/.z": {}, "NOTES.md": {}}
	for line, want := range map[string][]string{
		`//go:embed *.sql "my file.txt"`:   {"a.sql", "my file.txt"},
		"//go:embed d":                     {"d/x"},
		"//go:embed d/*":                   {"d/.hidden", "d/_e/y", "d/x"},
		"//go:embed all:d":                 {"d/.hidden", "d/_e/y", "d/e/.z", "d/x"},
		"//go:embed ../a.sql":              nil,
		"const s = `\n//go:embed a.sql\n`": nil,
	} {
		if got, err := Find(folder, Patterns([]byte(line))); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; want %q", line, got, err, want)
		}
	}
}
