package config

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/tools/txtar"
)

func TestCommittedFilesAndTheirApprovals(t *testing.T) {
	f := newFixture(t)
	archive, err := txtar.ParseFile("testdata/workspace.txtar")
	f.must(err)
	files, want := archive.Files[:len(archive.Files)-1], archive.Files[len(archive.Files)-1]
	for _, file := range files {
		f.write(file.Name, string(file.Data))
	}
	f.approveAll()
	c := f.load()
	var items strings.Builder
	for _, o := range c.Offers {
		fmt.Fprintf(&items, "## %s: %s\n%s", o.Item.Kind, o.Item.Name, o.Item.Content)
	}
	equal(t, items.String(), string(want.Data))
	equal(t, len(c.Warnings)+len(c.HeldBack()), 0)
	equal(t, ruleTexts(c), []string{"allow shell(make *)", "deny read(private/**)", "deny shell(git push:*)"})
	equal(t, c.Models["compat:mine"], Model{Like: "openai:gpt-6.1-sol", MaxOutput: 64000})
	equal(t, c.Servers[0].Env, map[string]string{"LEVEL": "debug", "MODE": "x"})
	equal(t, c.Servers[1].Headers, map[string]string{"X-Team": "blue"})
}
