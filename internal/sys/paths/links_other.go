//go:build !linux

package paths

// hasNoLinks is always false here: only Linux can check a whole path in one call.
func hasNoLinks(string) bool { return false }
