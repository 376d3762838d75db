package app

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// These tests run real package managers against registries that they serve themselves.

func newToolSite(t *testing.T, programs ...string) *site {
	if testing.Short() {
		t.Skip("starts real toolchains")
	}
	s := newSite(t, programs...)
	// Version managers find their installations through the real home.
	home, _ := os.UserHomeDir()
	for variable, dir := range map[string]string{"PYENV_ROOT": ".pyenv", "RUSTUP_HOME": ".rustup"} {
		if value := os.Getenv(variable); value != "" {
			s.env = append(s.env, variable+"="+value)
		} else {
			s.env = append(s.env, variable+"="+filepath.Join(home, dir))
		}
	}
	return s
}

func (s *site) serve(path string, content []byte) {
	s.mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(content) })
}

// zipped and tarred take names and contents in turn.
func (s *site) zipped(files ...string) []byte {
	var b bytes.Buffer
	w := zip.NewWriter(&b)
	for ; len(files) > 0; files = files[2:] {
		f, err := w.Create(files[0])
		s.must(err)
		fmt.Fprint(f, files[1])
	}
	s.must(w.Close())
	return b.Bytes()
}

func (s *site) tarred(files ...string) []byte {
	var b bytes.Buffer
	packed := gzip.NewWriter(&b)
	w := tar.NewWriter(packed)
	for ; len(files) > 0; files = files[2:] {
		s.must(w.WriteHeader(&tar.Header{Name: files[0], Mode: 0o644, Size: int64(len(files[1]))}))
		fmt.Fprint(w, files[1])
	}
	s.must(w.Close())
	s.must(packed.Close())
	return b.Bytes()
}

// everydayJob branches, installs, serves, fetches and commits, twice. The server
// answers with its $TMPDIR, which shows where it runs.
func (s *site) everydayJob(install, serve string) {
	s.write(".gitignore", ".venv\nnode_modules\n")
	s.write(".env", "TOKEN=plum\n")
	s.sh("git init -q; git add .gitignore; git commit -qm one")
	port := s.freePort()
	for round, questions := range [][]string{{"shell(git add *)", "net(registry.test)", fmt.Sprintf("listen(%d)", port)}, nil} {
		w := s.open()
		p := s.person(w, always)
		p.run(fmt.Sprint("git checkout -b round", round), "Switched")
		p.run(install+" && echo installed", "installed")
		p.start(fmt.Sprint(serve, " ", port))
		if got := p.awaitNotice("port"); !strings.Contains(got, fmt.Sprint("serves http://localhost:", port)) {
			s.Fatal(got)
		}
		const want = "fruit in /dev/shm/tmp"
		if got := s.browse(port); got != want {
			s.Errorf("the browser got %q", got)
		}
		p.run(fmt.Sprint("curl -s localhost:", port), want)
		p.run(fmt.Sprintf("echo %d >round.txt && git add -A && git commit -m 'Serve fruit'", round), "Serve fruit")
		p.wasAsked(questions...)
		s.must(w.Close())
	}
	if got := s.sh("git status -s; git log --oneline | wc -l"); got != "?? .env\n3\n" {
		s.Errorf("the user's git says %q", got)
	}
}

func TestTheEverydayJobInPython(t *testing.T) {
	s := newToolSite(t, "python3", "git", "curl")
	if exec.Command("python3", "-m", "pip", "--version").Run() != nil {
		t.Skip("needs pip")
	}
	const wheel = "fruit-1.0-py3-none-any.whl"
	s.serve("/simple/fruit/", []byte(`<!DOCTYPE html><a href="/`+wheel+`">`+wheel+`</a>`))
	s.serve("/"+wheel, s.zipped("fruit.py", "name = 'fruit'", "fruit-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: fruit\nVersion: 1.0\n",
		"fruit-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n", "fruit-1.0.dist-info/RECORD", ""))
	s.env = append(s.env, "PIP_INDEX_URL=http://registry.test/simple", "PIP_TRUSTED_HOST=registry.test", "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_CONFIG_FILE=/dev/null", "PYTHONPATH=.venv")
	s.write("app.py", `import fruit, http.server, os, sys
class Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{fruit.name} in {os.environ['TMPDIR']}".encode())
http.server.HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
`)
	// A version manager's shim would try to rewrite its own folder after the install.
	python := strings.TrimSpace(s.sh("python3 -c 'import sys; print(sys.executable)'"))
	s.everydayJob("rm -rf .venv; "+python+" -m pip install -q --no-cache-dir --target .venv fruit", "python3 app.py")
}

func TestTheEverydayJobInNode(t *testing.T) {
	s := newToolSite(t, "npm", "git", "curl")
	s.serve("/fruit", []byte(`{"name":"fruit","dist-tags":{"latest":"1.0.0"},"versions":{"1.0.0":{"name":"fruit","version":"1.0.0","hasInstallScript":true,"dist":{"tarball":"http://registry.test/fruit.tgz"}}}}`))
	s.serve("/fruit.tgz", s.tarred("package/package.json", `{"name":"fruit","version":"1.0.0","scripts":{"postinstall":"echo $TMPDIR >where"}}`, "package/index.js", "exports.name = 'fruit'"))
	s.write("../home/.npmrc", "registry=http://registry.test/\naudit=false\nupdate-notifier=false\n//registry.test/:_authToken=plum\n")
	s.write("package.json", `{"scripts":{"start":"node app.js"}}`)
	s.write("app.js", `require("http").createServer((_, res) => res.end(require("fruit").name + " in " + process.env.TMPDIR)).listen(process.argv[2], "localhost")`)
	s.everydayJob(`npm install fruit && ! grep plum "$NPM_CONFIG_USERCONFIG"`, "npm start --")
	s.sh("grep -q /dev/shm/tmp node_modules/fruit/where")
}

func TestGoDownloadsModulesInside(t *testing.T) {
	s := newToolSite(t, "go")
	s.serve("/example.com/fruit/@v/v1.0.0.info", []byte(`{"Version":"v1.0.0"}`))
	s.serve("/example.com/fruit/@v/v1.0.0.mod", []byte("module example.com/fruit\n"))
	s.serve("/example.com/fruit/@v/v1.0.0.zip", s.zipped("example.com/fruit@v1.0.0/go.mod", "module example.com/fruit\n"))
	s.env = append(s.env, "GOPROXY=http://registry.test", "GOSUMDB=off", "GOFLAGS=-modcacherw", "GOTOOLCHAIN=local")
	s.write("go.mod", "module app\ngo 1.20\nrequire example.com/fruit v1.0.0\n")
	p := s.person(s.open(), once)
	p.run("go mod download && ls $(go env GOMODCACHE)/example.com", "fruit@v1.0.0")
	p.wasAsked("net(registry.test)")
}

func TestCargoWorksInAMemberCrate(t *testing.T) {
	s := newToolSite(t, "cargo", "git")
	crate := s.tarred("fruit-1.0.0/Cargo.toml", "[package]\nname = \"fruit\"\nversion = \"1.0.0\"\n", "fruit-1.0.0/src/lib.rs", "")
	s.serve("/config.json", []byte(`{"dl":"http://registry.test/crates"}`))
	s.serve("/fr/ui/fruit", fmt.Appendf(nil, `{"name":"fruit","vers":"1.0.0","deps":[],"features":{},"cksum":"%x"}`, sha256.Sum256(crate)))
	s.serve("/crates/fruit/1.0.0/download", crate)
	s.write("../home/.cargo/config.toml", "[source.crates-io]\nreplace-with = \"own\"\n[source.own]\nregistry = \"sparse+http://registry.test/\"\n")
	s.write("Cargo.toml", "[workspace]\nmembers = [\"member\"]\nresolver = \"2\"\n")
	s.write("member/Cargo.toml", "[package]\nname = \"member\"\nversion = \"0.1.0\"\nedition = \"2021\"\n[dependencies]\nfruit = \"1\"\n")
	s.write("member/src/lib.rs", "")
	s.sh("git init -q")
	root := s.dirs.Workspace
	s.dirs.Workspace += "/member"
	p := s.person(s.open(), always)
	p.run("cargo check", "run the command again")
	p.run("cargo check", "Finished")
	p.wasAsked("net(registry.test)", "write("+root+"/**)")
	p.run("sh -c 'touch $0/.git/x' $PWD/..", "Read-only")
	p.run("cd $TMPDIR && cargo new -q --vcs git fresh && mv fresh $OLDPWD", "!protected")
	s.sh("test -d fresh/.git")
}

func TestGitFetchesInside(t *testing.T) {
	s := newToolSite(t, "git")
	s.sh("git init -q -b main ../remote; git -C ../remote commit -q --allow-empty -m far; git -C ../remote update-server-info; git init -q; git remote add origin http://forge.test/repo/")
	s.mux.Handle("/repo/", http.StripPrefix("/repo/", http.FileServer(http.Dir(s.dirs.Workspace+"/../remote/.git"))))
	p := s.person(s.open(), always)
	p.run("git fetch origin && git log --oneline origin/main", "far")
	p.run("git clone -q http://forge.test/repo/ copy", "!protected")
	p.wasAsked("net(forge.test)")
	s.sh("git -C copy log")
}

func TestGitLFSFilesAreUnchanged(t *testing.T) {
	s := newToolSite(t, "git")
	if exec.Command("git", "lfs", "version").Run() != nil {
		t.Skip("needs git-lfs")
	}
	s.sh("git lfs install --skip-repo; git init -q; git lfs track '*.bin'; echo big >a.bin; git add .; git commit -qm one; touch -d tomorrow a.bin")
	if got := s.person(s.open(), nobody).run("git status -s"); !strings.Contains(got, "no output") {
		t.Errorf("git status says %q", got)
	}
}
