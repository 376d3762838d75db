package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// request turns a policy into the paths and flags that are open to the process. Its
// guard then adds the paths to hide and protect.
func (s *Sandbox) request(spec Spec, p Policy, config helper.Config) *helper.Request {
	r := &helper.Request{Path: spec.Path, Args: spec.Args, Env: spec.Env, Dir: p.Root, Memory: spec.Memory}
	// A mount on "/" has no effect on a running process, so that stays read-only.
	// So does a workspace inside our own folders, unlike a scratch folder there.
	dirs := s.opts.Dirs
	if p.Write && p.Root != "/" && (p.Root != dirs.Workspace || !withinAny([]string{dirs.Config, dirs.Data, dirs.Cache}, p.Root)) {
		r.Write = []string{p.Root}
	}
	if p.Exec {
		r.Flags |= helper.Exec
		r.Env = proc.SetEnv(r.Env, "TMPDIR="+config.Temp, "TMP", "TEMP", "GOTMPDIR")
		if p.writes() {
			r.Write = append(r.Write, s.buildCaches(spec)...)
		}
	}
	if p.command {
		r.Run = []string{"/"}
		if p.Write && !p.Discard && config.Namespaces {
			r.Write = withOpened(r.Write, spec.Opened)
		}
		if !p.Write && spec.ScratchCaches && config.Namespaces {
			s.openScratchCaches(r, spec)
		}
		if len(spec.Repositories) > 0 {
			r.Flags |= helper.Alone
		}
	} else {
		s.openForPlugin(r, p)
	}
	if config.Namespaces && p.Exec {
		s.isolateTemp(r, p)
		if !p.command && spec.Memory > 0 {
			r.Flags |= helper.OwnTemp
		}
	}
	if p.Discard {
		r.Layers = slices.DeleteFunc([]string{p.Over, p.Root}, func(dir string) bool { return dir == "" })
	}
	return r
}

func (s *Sandbox) openForPlugin(r *helper.Request, p Policy) {
	r.Flags |= helper.Alone
	loader, libraries := sharedObjects()
	r.Run = append([]string{r.Path}, loader...)
	r.Read = append([]string{"/usr/share/zoneinfo", "/etc/zoneinfo", "/etc/localtime"}, libraries...)
	for _, dir := range []string{s.opts.Dirs.Workspace, s.opts.Dirs.Home} {
		if !p.Read || !paths.Within(p.Root, dir) {
			r.Closed = append(r.Closed, dir)
		}
	}
	switch {
	case p.Read && p.Exec:
		r.Run = append(r.Run, p.Root)
	case p.Read:
		r.Read = append(r.Read, p.Root)
	}
	if p.Exec {
		r.Run = append(r.Run, s.toolchains(r.Env)...)
	}
	if p.Net {
		r.Flags |= helper.HostNetwork
		s.openCertificates(r)
	}
}

// openCertificates opens what a plugin needs to use the network: the resolver's
// files, and the system's certificates or those that the user has chosen.
func (s *Sandbox) openCertificates(r *helper.Request) {
	r.Read = append(r.Read, "/etc/resolv.conf", "/etc/hosts", "/etc/nsswitch.conf", "/etc/services", "/etc/gai.conf", "/etc/host.conf",
		"/etc/ssl/certs", "/etc/ssl/cert.pem", "/etc/ssl/ca-bundle.pem", "/etc/pki/ca-trust", "/etc/pki/tls/certs",
		"/etc/ca-certificates", "/usr/share/ca-certificates", "/usr/local/share/ca-certificates", "/var/lib/ca-certificates")
	for _, name := range []string{"SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if value := proc.Getenv(s.opts.Dialer.Environ, name); value != "" {
			r.Read = append(r.Read, s.safeToOpen(filepath.SplitList(value))...)
			r.Env = proc.SetEnv(r.Env, name+"="+value)
		}
	}
}

// sharedObjects returns what a second copy of this program needs to start, if
// it was linked with cgo.
var sharedObjects = sync.OnceValues(func() (loader, libraries []string) {
	maps, _ := os.ReadFile("/proc/self/maps") // without /proc there is no helper either
	for line := range strings.Lines(string(maps)) {
		_, path, _ := strings.Cut(strings.TrimSpace(line), "/")
		path = "/" + strings.TrimSuffix(path, " (deleted)")
		if name := filepath.Base(path); strings.HasPrefix(name, "ld-") && strings.Contains(name, ".so") {
			loader = append(loader, path)
		} else if strings.HasPrefix(name, "lib") && strings.Contains(name, ".so") {
			libraries = append(libraries, filepath.Dir(path), "/etc/ld.so.cache")
		}
	}
	return sortedUnique(loader), sortedUnique(libraries)
})

// isolateTemp gives a command a /tmp of its own, since the real one holds other
// programs' files and sockets. Entries that it is plainly meant to find, because
// the command line, the environment or the policy names them, stay visible.
func (s *Sandbox) isolateTemp(r *helper.Request, p Policy) {
	needed := append([]string{r.Path, p.Root, s.opts.Dirs.Home, s.opts.Dirs.Cache, commonGitDir(filepath.Join(p.Root, ".git"))}, r.Write...)
	private := []string{"/dev/shm"}
	if p.command && !paths.Within(p.Root, "/tmp") {
		r.Flags |= helper.PrivateTmp
		private = append(private, "/tmp")
		for _, text := range slices.Concat(r.Args, r.Env) {
			needed = append(needed, pathsMentioned("/tmp/", text)...)
		}
	}
	for _, dir := range private {
		for _, path := range needed {
			rest, inside := strings.CutPrefix(path, dir+"/")
			if name, _, _ := strings.Cut(rest, "/"); inside && name != "" && name != "." && name != ".." {
				r.Kept = append(r.Kept, dir+"/"+name)
			}
		}
	}
	r.Kept = slices.DeleteFunc(sortedUnique(r.Kept), func(path string) bool {
		_, err := os.Stat(path)
		return err != nil
	})
}

// pathsMentioned returns each path in text that begins with prefix, cut after the next
// name.
func pathsMentioned(prefix, text string) (words []string) {
	for {
		i := strings.Index(text, prefix)
		if i < 0 {
			return words
		}
		ends := " \t\n\"'`:;,&|<>()"
		if i > 0 && (text[i-1] == '"' || text[i-1] == '\'') {
			ends = text[i-1:i] + "\n"
		}
		text = text[i+len(prefix):]
		end := strings.IndexAny(text, ends+"/")
		if end < 0 {
			end = len(text)
		}
		words = append(words, prefix+text[:end])
	}
}
