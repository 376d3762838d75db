package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sandbox/helper"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/sys/proc"
)

// buildCaches lists the existing caches that builds and tests write to. It is
// never all of ~/.cache, where shells and editors keep code that they run.
func (s *Sandbox) buildCaches(spec Spec) []string {
	home, env := s.opts.Dirs.Home, spec.Env
	envOr := func(variable string, elem ...string) string {
		return cmp.Or(proc.Getenv(env, variable), filepath.Join(elem...))
	}
	cache, cargo := envOr("XDG_CACHE_HOME", home, ".cache"), envOr("CARGO_HOME", home, ".cargo")
	goEnv, _ := os.ReadFile(envOr("GOENV", envOr("XDG_CONFIG_HOME", home, ".config"), "go", "env")) // most have none
	env = append(strings.Split(string(goEnv), "\n"), env...)
	goPath, _, _ := strings.Cut(envOr("GOPATH", home, "go"), ":")
	goCache := envOr("GOCACHE", cache, "go-build")
	goMod, npm := envOr("GOMODCACHE", goPath, "pkg", "mod"), envOr("npm_config_cache", home, ".npm")
	pip, uv := envOr("PIP_CACHE_DIR", cache, "pip"), envOr("UV_CACHE_DIR", cache, "uv")
	// These programs refuse to work without their caches, and cannot create them in the sandbox.
	if _, err := os.Stat(goCache); err != nil && filepath.IsAbs(goCache) && onPath(env, "go") {
		_ = os.MkdirAll(goCache, 0o755) // go will say what is wrong
	}
	s.makeCaches(spec, "go", "go.mod", goMod, goPath+"/pkg/sumdb")
	s.makeCaches(spec, "npm", "package.json", npm)
	s.makeCaches(spec, "uv", "uv.lock", uv)
	s.makeCaches(spec, "cargo", "Cargo.toml", cargo+"/registry", cargo+"/git")
	s.makeCaches(spec, "pip", "requirements.txt", pip)
	return s.safeToOpen([]string{
		goCache, goMod, goPath + "/pkg/sumdb", cache + "/golangci-lint", cache + "/staticcheck",
		npm, cache + "/yarn", cache + "/pnpm", cache + "/deno",
		pip, uv,
		cargo + "/registry", cargo + "/git", home + "/.m2/repository", envOr("GRADLE_USER_HOME", home, ".gradle") + "/caches",
		envOr("CCACHE_DIR", cache, "ccache"), cache + "/zig",
	})
}

// openScratchCaches lets a read-only command use the build caches without changing
// them. The programs that keep theirs in the workspace are sent to the temp folder.
func (s *Sandbox) openScratchCaches(r *helper.Request, spec Spec) {
	r.Scratch = s.buildCaches(spec)
	r.Write = append(r.Write, r.Scratch...)
	r.Env = proc.SetEnv(r.Env, "CARGO_TARGET_DIR="+Temp+"/cargo-target",
		"PYTEST_ADDOPTS="+proc.Getenv(r.Env, "PYTEST_ADDOPTS")+" -o cache_dir="+Temp+"/pytest-cache")
}

// makeCaches makes the caches of a program that the command names, or whose
// project file the workspace has.
func (s *Sandbox) makeCaches(spec Spec, program, projectFile string, caches ...string) {
	names := func(arg string) bool { return strings.Contains(arg, program+" ") }
	if !slices.ContainsFunc(spec.Args, names) && !identify(filepath.Join(s.opts.Dirs.Workspace, projectFile)).exists() {
		return
	}
	for _, dir := range caches {
		if filepath.IsAbs(dir) && !paths.Within(s.opts.Dirs.Workspace, dir) && !identify(dir).exists() {
			_ = os.MkdirAll(dir, 0o755) // the program will say what is wrong
		}
	}
}

func onPath(env []string, program string) bool {
	return slices.ContainsFunc(filepath.SplitList(proc.Getenv(env, "PATH")), func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, program))
		return err == nil
	})
}

// toolchains lists what programs need to read: the system's folders, and the
// installations that PATH leads to.
func (s *Sandbox) toolchains(env []string) []string {
	home := s.opts.Dirs.Home
	own := []string{home + "/.rustup", home + "/.gitconfig", home + "/.config/git", home + "/.config/go"}
	// A virtual environment that uv made links to a Python here, which is on no PATH.
	own = append(own, home+"/.local/share/uv/python")
	for _, dir := range filepath.SplitList(proc.Getenv(env, "PATH")) {
		own = append(own, dir)
		// Libraries lie beside the programs; but ~/.local holds much else.
		if name, above := filepath.Base(dir), filepath.Dir(dir); (name == "bin" || name == "shims") && above != home+"/.local" {
			own = append(own, above)
		}
	}
	return append(s.safeToOpen(own), "/usr", "/bin", "/sbin", "/lib", "/lib64", "/etc", "/opt", "/nix", "/snap", "/proc", "/sys")
}

// safeToOpen returns, with links followed, the paths in list that exist and would expose
// neither the workspace nor the home folder. It drops a path inside the workspace, which
// a command could have replaced with a link to anywhere.
func (s *Sandbox) safeToOpen(list []string) (kept []string) {
	dirs := s.opts.Dirs
	for _, path := range list {
		if _, err := os.Stat(path); err != nil || !filepath.IsAbs(path) || paths.Within(dirs.Workspace, filepath.Clean(path)) {
			continue
		}
		path = canonical(path)
		if !paths.Within(dirs.Workspace, path) && !paths.Within(path, dirs.Workspace) && !paths.Within(path, dirs.Home) {
			kept = append(kept, path)
		}
	}
	return sortedUnique(kept)
}
