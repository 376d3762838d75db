package paths

import (
	"path/filepath"
	"slices"
	"strings"
)

// Secrets is the one list of what no reader opens unasked. It goes by name: a
// password in an ordinary file is not found. The zero value knows the built-in
// file names only.
type Secrets struct {
	dirs   Dirs
	fixed  []string
	denied []string
}

// Secrets returns the built-in list, plus the globs of read(…) deny rules.
func (d Dirs) Secrets(denied ...string) Secrets {
	// Snapshots hold copies of secret files, and the database every conversation.
	s := Secrets{dirs: d, fixed: []string{d.KeyFile(), d.Snapshots(), d.Database(), d.Database() + "-wal"}, denied: denied}
	for _, name := range []string{
		".ssh", ".gnupg", ".aws", ".azure", ".kube", ".password-store", ".vault-token",
		".netrc", ".git-credentials", ".npmrc", ".pypirc", ".pgpass",
		".docker/config.json", ".cargo/credentials.toml", ".gem/credentials", ".terraform.d/credentials.tfrc.json",
		".config/gcloud", ".config/gh", ".config/git/credentials", ".local/share/keyrings", "Library/Keychains",
		".claude/.credentials.json", ".codex/auth.json", ".gemini/oauth_creds.json",
	} {
		s.fixed = append(s.fixed, filepath.Join(d.Home, name))
	}
	return s
}

// Match reports whether the clean absolute path is secret, or lies in a secret
// folder. It does not touch the disk, so the caller follows symlinks.
func (s Secrets) Match(path string) bool {
	if secretName(filepath.Base(path)) && !inTestdata(s.dirs.Show(path)) {
		return true
	}
	for _, dir := range s.fixed {
		if len(path) >= len(dir) && strings.EqualFold(path[:len(dir)], dir) && withinFold(dir, path) {
			return true
		}
	}
	return s.isDenied(path)
}

func (s Secrets) isDenied(path string) bool {
	return slices.ContainsFunc(s.denied, func(glob string) bool { return s.dirs.Covers(glob, path) })
}

var (
	secretNames      = []string{".envrc", ".netrc", ".pgpass", ".git-credentials", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519"}
	secretExtensions = []string{".env", ".key", ".p12", ".pfx", ".jks", ".keystore", ".ppk", ".kdbx"}
	publicExtensions = []string{".example", ".sample", ".template", ".dist", ".defaults", ".pub"}
	// Certificates share .pem with keys, and TLS clients cannot do without them.
	certificateWords = []string{"cert", "chain", "bundle", "roots", "public"}
)

func secretName(name string) bool {
	name = strings.ToLower(name)
	switch ext := filepath.Ext(name); {
	case slices.Contains(publicExtensions, ext):
		return false
	case slices.Contains(secretExtensions, ext):
		return true
	case ext == ".pem":
		return strings.Contains(name, "key") && !strings.Contains(name, "public") ||
			name != "ca.pem" && !slices.ContainsFunc(certificateWords, func(word string) bool { return strings.Contains(name, word) })
	}
	return slices.Contains(secretNames, name) || strings.HasPrefix(name, ".env.")
}

// inTestdata reports whether a path lies in a testdata folder. The throwaway keys there
// are not secret, or Go tests that read them would fail in the sandbox.
func inTestdata(path string) bool {
	return strings.HasPrefix(path, "testdata/") || strings.Contains(path, "/testdata/")
}

// Equal reports whether two lists for the same folders name the same paths.
func (s Secrets) Equal(other Secrets) bool { return slices.Equal(s.denied, other.denied) }

// Outside lists the secret paths that a walk of the workspace would not find: those with
// a fixed place, such as ~/.ssh, which need not exist, and what the deny rules match
// elsewhere.
func (s Secrets) Outside() []string {
	candidates := slices.Clone(s.fixed)
	for _, glob := range s.denied {
		switch dir, rest := s.dirs.SplitGlob(glob); {
		case Within(s.dirs.Workspace, dir):
		case rest == "" || rest == "**":
			candidates = append(candidates, dir)
		default:
			candidates = append(candidates, Matches(dir, rest)...)
		}
	}
	return candidates
}

// MatchEntry is [Secrets.Match], but spares a folder with a secret file's name:
// ".env" is also a common name for a Python virtual environment.
func (s Secrets) MatchEntry(path string, isDir bool) bool {
	if isDir && secretName(filepath.Base(path)) {
		return s.isDenied(path)
	}
	return s.Match(path)
}
