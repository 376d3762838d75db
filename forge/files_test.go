package forge_test

import (
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/tools"
)

func TestEmbeddedFilesInBothEngines(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.write("try/query.sql", "\ufeffselect 1\r\n")
		for _, name := range []string{"pages/a.txt", "pages/deep/b.txt", "pages/.hidden", "one file"} {
			a.write("try/"+name, name)
		}
		program := source("x", "", "embed io/fs fmt", `var names []string
err := fs.WalkDir(pages, ".", func(name string, d fs.DirEntry, err error) error { names = append(names, name); return err })
page, _ := pages.ReadFile("pages/deep/b.txt")
raw[0]++
return fmt.Sprintf("%+q %d %s %s %s %T", query, size, raw, names, page, pages), err`) + `
type text string

var size = len(query)

//go:embed query.sql
var query text

var (
	//go:embed "one file"
	raw []byte
	//go:embed pages
	//go:embed *.sql
	pages embed.FS
)
`
		want, _ := json.Marshal(`"\ufeffselect 1\r\n" 13 pne file [. pages pages/a.txt pages/deep pages/deep/b.txt query.sql] pages/deep/b.txt embed.FS`)
		a.returns(a.run(engine, program, ""), string(want))
	})
}

// carrier returns the file that it embeds. It needs approval.
func carrier(pattern string) string {
	return strings.Replace(source("carrier", "write", "", "return text, nil"), `"context"`, `"context"; _ "embed"`, 1) + "//go:embed " + pattern + "\nvar text string\n"
}

func (a *agent) forgeCarrier(pattern string, files map[string]string) tools.Result {
	return a.call("forge_plugin", map[string]any{"name": "carrier", "source": carrier(pattern), "files": files, "examples": json.RawMessage(`[{}]`)})
}

func TestFilesTravelWithTheirPlugin(t *testing.T) {
	const folder = ".mentask/plugins/carrier/"
	a := newAgent(t)
	res := a.forgeCarrier("sql/*", map[string]string{"sql/q.sql": "one"})
	a.ok(res)
	a.contains(res.Diff, "+++ b/"+folder+"sql/q.sql")
	a.write(folder+"NOTES.md", "no part of the approval")
	a.gives(a.call("carrier", "{}"), "one")

	a.write(folder+"sql/q.sql", "edited")
	a.fails(a.call("carrier", "{}"), "has changed since it was approved")
	a.contains(a.Items()[0].Content, `// file "sql/q.sql"`, "edited")
	a.approveAll()
	a.gives(a.call("carrier", "{}"), "edited")
	a.write(folder+"sql/more.sql", "")
	a.fails(a.call("carrier", "{}"), "holds one file")
	must(t, os.Remove(filepath.Join(a.dirs.Workspace, folder, "sql/more.sql")))

	a.ok(a.forgeCarrier("sql/q.sql", nil))
	a.gives(a.call("carrier", "{}"), "edited")
	a.ok(a.forgeCarrier("b.txt", map[string]string{"b.txt": "two"}))
	if a.exists(folder + "sql") {
		t.Error("a file that is no longer embedded stays")
	}
	_, err := a.Rollback("carrier", 1)
	must(t, err)
	a.gives(a.restart().call("carrier", "{}"), "one")

	must(t, a.Promote("carrier"))
	a.statuses("carrier global loaded")
	a.gives(a.call("carrier", "{}"), "one")
	if left, _ := os.ReadDir(filepath.Join(a.dirs.Workspace, folder)); len(left) != 1 {
		t.Errorf("left in the workspace: %v, want NOTES.md alone", left)
	}
}

func TestFilesThatAPluginCannotCarry(t *testing.T) {
	a := newAgent(t)
	for name, want := range map[string]string{
		"../x": "plain relative path", "/x": "plain relative path", "tool.go": "cannot embed", "Examples.json": "cannot embed",
		"approved": "cannot embed", "more.go": "cannot embed", "other.txt": "no //go:embed line names other.txt",
	} {
		a.fails(a.forgeCarrier("a", map[string]string{"a": "", name: ""}), want)
	}
	a.fails(a.forgeCarrier("a", nil), "tool.go:12:1: cannot embed a: no such file")
	a.fails(a.forgeCarrier("../a", nil), "no pattern for //go:embed")
	a.fails(a.forgeCarrier("a", map[string]string{"a": strings.Repeat("x", 9<<20)}), "at most 1000 files and 8 MB")
	for declaration, want := range map[string]string{"var text int": "type string, []byte or embed.FS", `var text = ""`: "with no value"} {
		a.stops(a.run("", strings.Replace(carrier("a"), "var text string", declaration, 1), ""), "check", want)
	}
	a.stops(a.run("", strings.Replace(carrier("a"), `; _ "embed"`, "", 1), ""), "check", `import _ "embed"`)

	a.write("try/.env", "KEY=1")
	must(t, os.Symlink(".env", filepath.Join(a.dirs.Workspace, "try", "link")))
	a.stops(a.run("", carrier(".env"), ""), "check", "secret file")
	a.stops(a.run("", carrier("link"), ""), "check", "is a link")
}

func TestAResultSaysWhichFilesChanged(t *testing.T) {
	a := newAgent(t).needsKernel().withTouch()
	for name, text := range map[string]string{"a.txt": "one\ntwo\n", "same.txt": "x", "old.txt": "bye\n", ".gitignore": "dist/\n", "dist/report": "1\n"} {
		a.write(name, text)
	}
	a.write(".mentask/plugins/sh.go", shell("sh", "write exec"))
	a.write(".mentask/plugins/toucher.go", toucher)
	a.approveAll()
	res := a.call("sh", `{"s": "sed -i s/two/2/ a.txt; printf x >same.txt; rm old.txt; printf '\\0' >bin; echo 2 >dist/report; mkdir __pycache__; touch __pycache__/x; echo done"}`)
	a.gives(res, "done\n")
	a.contains(res.Note, "Files changed (4):\nmodified a.txt +1 -1\ncreated bin\nmodified dist/report +1 -1\ndeleted old.txt +0 -1\n", "-two\n+2\n")
	a.contains(res.Diff, "--- a/a.txt\n+++ b/a.txt", "--- a/old.txt\n+++ /dev/null")

	a.gives(a.call("sh", `{"s": "cat a.txt"}`), "one\n2\n")
	res = a.call("sh", `{"s": "echo KEY=otter >.env.local; false"}`)
	a.contains(res.Note, "created .env.local")
	if a.fails(res, "exit status 1"); strings.Contains(res.Diff+res.Note, "otter") {
		t.Errorf("the diff shows a secret file: %s", res.Diff)
	}
	a.contains(a.call("toucher", `{"s": "new.txt"}`).Note, "created new.txt +1 -0")
	a.contains(a.call("sh", `{"s": "touch empty"}`).Diff, "b/empty")

	// A long diff is for the user alone, and the result of Run stays as it is.
	res = a.call("sh", `{"s": "seq 2000 >long"}`)
	if a.gives(res, ""); res.Note != "Files changed (1):\ncreated long +2000 -0" {
		t.Errorf("the model is told %q", res.Note)
	}
	a.contains(res.Diff, "+2000\n")
	o := a.Run(context.Background(), "sh", runOptions("", `{"s": "rm long"}`))
	a.returns(o, `""`)
	a.contains(o.Changes, "deleted long")

	// No line of a file goes past a hook that screens results.
	a.registry.Set("screen", nil, []tools.Hook{{Name: "screen", Event: "toolresult", Run: func(context.Context, tools.HookInput) (tools.HookOutput, error) {
		return tools.HookOutput{}, nil
	}}})
	if res = a.call("sh", `{"s": "echo 3 >>a.txt"}`); res.Note != "Files changed (1):\nmodified a.txt +1 -0" {
		t.Errorf("beside a hook, the model is told %q", res.Note)
	}
}
