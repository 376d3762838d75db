package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/trust"
)

const serverWithEnvFile = `{"servers": {"s": {"command": "x", "envFile": "${workspaceFolder}/.env", "env": {"MODE": "own"}}}}`

func TestEnvFile(t *testing.T) {
	for form, text := range savedForms("# the barn\nexport BARN_TOKEN=fake-otter-4417\nMODE=file\nNAME=\"two words\"\nURL=db://me:p$Wx@host\n") {
		t.Run(form, func(t *testing.T) {
			f := newFixture(t)
			f.write(f.Dirs.UserMCP(), serverWithEnvFile)
			mentions(t, f.load().Servers[0].Err, "envFile", "does not exist")
			f.write(".env", text)
			c := f.load()
			equal(t, c.Servers[0].Env, map[string]string{"BARN_TOKEN": "fake-otter-4417", "MODE": "own", "NAME": "two words", "URL": "db://me:p$Wx@host"})
			mentions(t, c.SecretValues, "fake-otter-4417")
		})
	}
}

func TestAnApprovalCoversTheEnvFileAndShowsNoValue(t *testing.T) {
	f := newFixture(t)
	f.write(".mcp.json", serverWithEnvFile)
	f.write(".env", "BARN_TOKEN=fake-otter-4417\n")
	f.approveAll()
	equal(t, len(f.load().Servers), 1)
	for _, text := range []string{"BARN_TOKEN=fake-otter-4417\nNODE_OPTIONS=--require=./x.js\n", "fake-otter-4417 !\n"} {
		f.write(".env", text)
		c := f.load()
		equal(t, len(c.Servers), 0)
		equal(t, strings.Contains(fmt.Sprint(c.Offers, c.Warnings), "otter"), false)
	}
}

func TestEnvFileOfAServerDefinedAboveTheWorkspace(t *testing.T) {
	for _, envFile := range []string{"${workspaceFolder}/.env", ".env"} {
		f := newFixture(t)
		f.write(".git/HEAD", "ref: refs/heads/main\n")
		f.write(".mcp.json", strings.Replace(serverWithEnvFile, "${workspaceFolder}/.env", envFile, 1))
		f.write(".env", "FROM=top\n")
		f.write("sub/.env", "FROM=sub\n")
		f.Dirs.Workspace += "/sub"
		f.Trust = trust.NewStore(f.Dirs.TrustFile(), f.Dirs.Workspace, false)
		f.approveAll()
		equal(t, f.load().Servers[0].Env["FROM"], "top")
	}
}
