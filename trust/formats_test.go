package trust

import (
	"bytes"
	"os"
	"path/filepath"
	"testing"
)

// The folder testdata/release is as the first release wrote it. In extended are the
// same answers, and the forms added since: a rule for the sandbox, a rule for one
// version of a plugin, and a folder whose name is not UTF-8.
func TestStoredTrustFilesKeepTheirMeaning(t *testing.T) {
	const workspace = "/example/project"
	for format, extended := range map[string]bool{"release": false, "extended": true} {
		t.Run(format, func(t *testing.T) {
			f := newFixture(t, Manual)
			f.must(os.CopyFS(f.dirs.Data, os.DirFS(filepath.Join("testdata", format))))
			file := f.dirs.TrustFile()
			f.dirs.Workspace = workspace
			store := NewStore(file, workspace, false)
			f.gate = NewGate(Options{Dirs: f.dirs, Store: store, Sandbox: func(bool) error { return nil }})

			hook := Item{Kind: "hook", Name: "format", Content: "gofmt -l .\n"}
			if previous, _ := store.Previous(hook); !store.Approved(hook) || previous != hook.Content {
				t.Errorf("the hook is not approved, or its copy is %q", previous)
			}
			if NewStore(file, workspace+"/vendor", false).Trusted() || NewStore(file, "/example/caf\xe9", false).Trusted() != extended {
				t.Error("another folder's trust is wrong")
			}
			f.expect(command("go test ./pkg"), "runs")
			f.expect(outside("go test ./pkg"), "asks")
			f.expect(fetching("docs.test"), "runs")
			f.expect(opens("net(docs.test:443)"), "asks")
			if extended {
				f.expect(opens("net(packages.test:443)"), "runs")
				f.expect(Request{Tool: "client", Access: Access{Capabilities: []string{"env=TOKEN"}, Digest: "0123456789abcdef"}}, "runs")
			}

			before, _ := os.ReadFile(file)
			f.must(store.Trust(hook))
			if after, _ := os.ReadFile(file); !bytes.Equal(after, before) {
				t.Errorf("saving it again changed it to\n%s", after)
			}
		})
	}
}
