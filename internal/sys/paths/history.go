package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// PromptHistory holds what the user has typed at the prompt in this workspace.
func (d Dirs) PromptHistory() string {
	sum := sha256.Sum256([]byte(d.Workspace))
	return filepath.Join(d.Data, "history", fmt.Sprintf("%x.jsonl", sum[:8]))
}
