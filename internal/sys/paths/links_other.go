//go:build !linux

package paths

// hasNoLinks cannot tell here.
func hasNoLinks(string) bool { return false }
