package shelltool

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/policy/rule"
	"github.com/mentask-go/mentask/internal/sys/proc"
	"github.com/mentask-go/mentask/internal/sys/textfile"
)

// passNpmSettings gives npm a copy of ~/.npmrc without its logins. With the file
// simply hidden, npm would install from another registry than the user's.
func (s *Shell) passNpmSettings(l *launch) {
	path := filepath.Join(s.opts.Dirs.Home, ".npmrc")
	if cmp.Or(proc.Getenv(l.env, "NPM_CONFIG_USERCONFIG"), proc.Getenv(l.env, "npm_config_userconfig")) != "" {
		return
	}
	text, err := textfile.Read(path)
	if err != nil || l.rights.OpensSecret(rule.Read, path) || l.rights.Forbids(rule.Read, path) {
		return
	}
	if file, err := s.writeStandIn("npmrc", publicNpmSettings(string(text))); err == nil { // else the result says that it is hidden
		l.env = proc.SetEnv(l.env, "NPM_CONFIG_USERCONFIG="+file)
	}
}

func publicNpmSettings(text string) []byte {
	var kept []byte
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, "=")
		name = strings.TrimSpace(name)
		isKnown := strings.HasPrefix(name, "@") && strings.HasSuffix(name, ":registry") || slices.Contains([]string{
			"registry", "cafile", "ca", "ca[]", "strict-ssl", "ignore-scripts", "save-exact", "save-prefix", "legacy-peer-deps", "engine-strict",
			"package-lock", "audit", "fund", "update-notifier", "prefer-offline", "offline", "before", "min-release-age", "replace-registry-host",
		}, name)
		if isKnown && !strings.Contains(value, "@") { // as in user:password@host
			kept = append(kept, strings.TrimSpace(line)+"\n"...)
		}
	}
	return kept
}
