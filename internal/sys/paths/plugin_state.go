package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// PluginState holds the histories and off switches of the plugins in one folder.
func (d Dirs) PluginState(plugins string) string {
	return filepath.Join(d.Data, "plugins", fmt.Sprintf("%.8x", sha256.Sum256([]byte(plugins))))
}
