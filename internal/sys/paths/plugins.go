package paths

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
)

// PluginState holds the histories and off switches of the plugins in one folder.
func (d Dirs) PluginState(plugins string) string {
	return filepath.Join(d.Data, "plugins", hashedName(plugins))
}

// PluginStore is the folder of what the plugin called name, in the folder
// plugins, has kept with host.Put. It has a file for each workspace.
func (d Dirs) PluginStore(plugins, name string) string {
	return filepath.Join(d.Data, "plugin-stores", hashedName(filepath.Join(plugins, name)))
}

// PluginStoreFile is this workspace's file in [Dirs.PluginStore].
func (d Dirs) PluginStoreFile(plugins, name string) string {
	return filepath.Join(d.PluginStore(plugins, name), hashedName(d.Workspace)+".json")
}

// Attachments holds the files that plugins have handed over in a conversation,
// each as ID/NAME.
func (d Dirs) Attachments(conversation string) string {
	return filepath.Join(d.Data, "files", hashedName(conversation))
}

func hashedName(text string) string { return fmt.Sprintf("%.8x", sha256.Sum256([]byte(text))) }
