package telegram

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/forge"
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

func TestAnAttachedFileIsUploaded(t *testing.T) {
	s := serve(t, "call report {}\nsay Here it is.")
	plugins := filepath.Join(s.dirs.Config, "plugins")
	s.must(os.MkdirAll(plugins, 0o777))
	s.must(os.WriteFile(filepath.Join(plugins, "report.go"), []byte(reporter), 0o666))
	if status := s.hub.Workspace().SandboxStatus(); !status.Complete {
		t.Skip("a guest cannot run a plugin that is not confined:", status.Summary)
	}
	s.write(s.pair(7, "ann"), "make the report")
	if sent := s.sees("[1,2]"); sent.file != "all sales.json" {
		t.Errorf("%+v", sent)
	}
	s.sees("Here it is.")
}
