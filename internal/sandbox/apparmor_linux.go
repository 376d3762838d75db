package sandbox

import (
	"fmt"
	"os"
	"strings"
)

// appArmorProfile returns a profile that grants user namespaces to this program's real
// path.
func appArmorProfile() string {
	path, err := os.Executable()
	if err != nil {
		return ""
	}
	return profileFor(canonical(path))
}

func profileFor(path string) string {
	var quoted strings.Builder
	for _, r := range path {
		if strings.ContainsRune(`\"*?[]{}^@`, r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	if path = quoted.String(); strings.ContainsAny(path, " \t,#\\") {
		path = `"` + path + `"`
	}
	return fmt.Sprintf("abi <abi/4.0>,\nprofile mentask %s flags=(unconfined) {\n  userns,\n}", path)
}
