package trust

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAFolderWhoseNameIsNotUTF8(t *testing.T) {
	file, item := filepath.Join(t.TempDir(), "trust.json"), Item{Kind: "hook", Name: "\xff", Content: "x"}
	if err := NewStore(file, "/caf\xe9", false).Trust(item); err != nil {
		t.Fatal(err)
	}
	if !NewStore(file, "/caf\xe9", false).Approved(item) || NewStore(file, "/caf\xe8", false).Trusted() || NewStore(file, "/caf\ufffd", false).Trusted() {
		t.Error("the trust is not that very folder's")
	}
	const saved = `{"version": 1, "folders": {"\"/na\\xefve\"": {"state": "trusted"}}}`
	if err := os.WriteFile(file, []byte(saved), 0o600); err != nil || !NewStore(file, "/na\xefve", false).Trusted() {
		t.Errorf("the saved form is not read (%v)", err)
	}
}
