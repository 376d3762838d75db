//go:build !linux

package snapshot

// watcher knows nothing here, so each call looks at every file.
type watcher struct{}

func newWatcher(int) *watcher { return nil }

func (*watcher) close()                      {}
func (*watcher) working() bool               { return false }
func (*watcher) add(name, string, bool)      {}
func (*watcher) read() []name                { return nil }
func (*watcher) take() (map[name]bool, bool) { return nil, false }
