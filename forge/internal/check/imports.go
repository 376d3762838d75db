package check

import (
	"go/types"
	"strconv"
	"strings"

	"github.com/mentask-go/mentask/forge/internal/stdlib"
)

func (u *unit) checkImports(importer types.Importer, allow Capabilities, unconfined bool) {
	for _, imp := range u.file.Imports {
		path, _ := strconv.Unquote(imp.Path.Value)
		switch {
		case path == "unsafe" || path == "plugin" || path == "C" || path == "runtime/cgo":
			u.report(imp.Path.Pos(), "import %q is not allowed: a plugin may use the standard library except unsafe, plugin and cgo", path)
		case unconfined && path == stdlib.SQLitePath && !allow.Has("write"):
			u.report(imp.Path.Pos(), "import %q needs the capability write here: this system cannot confine plugins, and SQL can create files", path)
		case unconfined && needsConfinement(path, allow):
			u.report(imp.Path.Pos(), "import %q is not allowed here: this system cannot confine plugins, so network packages need the capability net, os/exec needs exec, and raw system calls are refused", path)
		default:
			if _, err := importer.Import(path); err != nil || isInternal(path) {
				u.report(imp.Path.Pos(), "cannot import %q: a plugin may use only Go's standard library, %s and %s", path, stdlib.HostPath, stdlib.Libraries)
			}
		}
	}
}

func isInternal(path string) bool {
	return strings.Contains("/"+path+"/", "/internal/") || strings.HasPrefix(path, "vendor/")
}

// needsConfinement reports whether a package lets a plugin exceed its capabilities in
// a way that the check of symbols cannot see: by a raw system call, or by a method
// called through an interface.
func needsConfinement(path string, allow Capabilities) bool {
	switch path {
	case "syscall", "go/build", "go/importer", "net/http/cgi":
		return true
	case "os/exec":
		return !allow.Has("exec")
	case "net/url", "net/netip", "net/mail":
		return false
	}
	return (strings.HasPrefix(path+"/", "net/") || path == "crypto/tls" || path == "log/syslog") && !allow.networked()
}
