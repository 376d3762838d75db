package doctor

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/mentask-go/mentask/forge"
)

const probePlugin = `// Does nothing.
package probe

import "context"

type Input struct{}

func Run(context.Context, Input) (bool, error) { return true, nil }
`

// interpreter has a worker load a trivial plugin, because only then does the
// interpreter check that it supports the Go version that built this binary.
func interpreter(ctx context.Context, f *forge.Forge) Finding {
	dir, err := os.MkdirTemp("", "mentask-doctor-")
	if err == nil {
		defer os.RemoveAll(dir)
		err = os.WriteFile(filepath.Join(dir, "tool.go"), []byte(probePlugin), 0o600)
	}
	if err != nil {
		return Finding{Check: "interpreter", Status: Warning, Detail: "not tried: " + err.Error(), Remedy: "set TMPDIR to a folder that you can write to"}
	}
	return interpreterFinding(f.Check(ctx, dir))
}

func interpreterFinding(loaded forge.Outcome) Finding {
	if loaded.Message == "" {
		return Finding{Check: "interpreter", Status: OK, Detail: "plugins run with no Go toolchain"}
	}
	detail, remedy, _ := strings.Cut(strings.TrimPrefix(loaded.Message, "tool.go:1:1: "), "; ")
	found := Finding{Check: "interpreter", Status: Failed, Detail: detail, Remedy: cmp.Or(remedy, "mend that, then run doctor again")}
	if loaded.Stage == "" {
		found.Status = Warning // the toolchain builds every plugin instead
	}
	return found
}
