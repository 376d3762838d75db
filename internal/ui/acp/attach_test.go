package acp

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	os.Exit(m.Run())
}

const reporter = `// Hands over a table.
package report

import (
	"context"

	"mentask/host"
)

type Input struct{}

func Run(ctx context.Context, in Input) (string, error) { return "made", host.Attach(ctx, "all sales.json", []byte("[1,2]")) }
`

func TestAnAttachedFileIsALink(t *testing.T) {
	e := newEditor(t, func(o *app.Options) {
		o.Flags.Mode = "full"
		plugins := filepath.Join(o.Dirs.Config, "plugins")
		if err := errors.Join(os.MkdirAll(plugins, 0o777), os.WriteFile(filepath.Join(plugins, "report.go"), []byte(reporter), 0o666)); err != nil {
			t.Fatal(err)
		}
	}).start()
	e.turn("", "call report {}\nsay Here it is.")
	e.want(`"resource_link"`, `"name":"all sales.json"`, `"file:///`, `/all%20sales.json"`, `"size":5`, `"application/json"`)
}
