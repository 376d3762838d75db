package trust

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

func TestASavedRuleWithADigestHoldsForThatDigest(t *testing.T) {
	dirs := paths.Under(paths.Real("/", t.TempDir()))
	file := filepath.Join(t.TempDir(), "trust.json")
	saved := fmt.Sprintf(`{"version": 1, "folders": {%q: {"state": "trusted", "rules": [{"allow": "client", "risky": true, "digest": "abc"}]}}}`, dirs.Workspace)
	if err := os.WriteFile(file, []byte(saved), 0o600); err != nil {
		t.Fatal(err)
	}
	gate := NewGate(Options{Dirs: dirs, Store: NewStore(file, dirs.Workspace, false)})
	for digest, allowed := range map[string]bool{"abc": true, "abd": false, "": false} {
		_, err := gate.Check(t.Context(), Request{Tool: "client", Access: Access{Capabilities: []string{"env=TOKEN"}, Digest: digest}})
		if (err == nil) != allowed {
			t.Errorf("digest %q: %v", digest, err)
		}
	}
}
