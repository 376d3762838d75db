package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// Server holds the principals and the lock of this workspace's server.
func (d Dirs) Server() string {
	sum := sha256.Sum256([]byte(d.Workspace))
	return filepath.Join(d.Data, "server", fmt.Sprintf("%x", sum[:10]))
}

// Events is the file of the numbered events that a server has sent of a conversation.
func (d Dirs) Events(conversation string) string {
	sum := sha256.Sum256([]byte(conversation))
	return filepath.Join(d.Data, "events", fmt.Sprintf("%x", sum[:12]))
}
