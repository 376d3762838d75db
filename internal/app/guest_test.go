package app

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func (s *site) guest(w *Workspace) *person {
	p := s.person(w, always)
	opts := p.sessionOpts
	opts.Principal = "guest"
	p.Session = connected(s.T, w, opts)
	return p
}

// savedOutput runs a command that prints word too often to be shown, and returns where that was saved.
func (p *person) savedOutput(word string) string {
	p.Helper()
	m := regexp.MustCompile(`output is in (\S+\.txt)`).FindStringSubmatch(p.run("seq -f '" + word + " %g' 20000"))
	if m == nil {
		p.Fatal("no output was saved")
	}
	return m[1]
}

func TestAGuestReadsOnlyTheirOwnSavedOutput(t *testing.T) {
	s := newSite(t)
	s.permit(`allow = ["read(~/**)", "read_file"]`)
	w := s.open()
	owner, guest := s.person(w, nobody), s.guest(w)
	s.write("look.sh", fmt.Sprintf("until [ -e go ]; do sleep 0.02; done; grep -rh ' 777$' %s >seen; touch done", s.dirs.Output()))
	guest.start("sh look.sh")
	theirs, own := owner.savedOutput("plum"), guest.savedOutput("pear")
	s.write("go", "")
	guest.run("until [ -e done ]; do sleep 0.02; done; cat seen", "!plum")

	s.must(os.Symlink(theirs, filepath.Join(s.dirs.Workspace, "link")))
	for _, path := range []string{theirs, "link"} {
		guest.call("read_file", map[string]any{"path": path}, "only the owner", "!plum")
		guest.run("head -1 "+path, "hides saved output", "!plum")
	}
	for _, path := range []string{theirs, s.dirs.Output(), s.dirs.Cache} {
		guest.call("grep_search", map[string]any{"pattern": "m 777$", "path": path}, "!plum")
	}
	guest.call("read_file", map[string]any{"path": own}, "pear 1")
	guest.call("grep_search", map[string]any{"pattern": "r 777$", "path": own}, "pear 777")
	owner.run("head -1 "+theirs, "plum 1")
	owner.call("read_file", map[string]any{"path": own}, "pear 1")
}

func TestAGuestOpensNoPathPortOrGitFolder(t *testing.T) {
	s := newSite(t, "git", "curl", "python3")
	s.write("gradlew", "mkdir -p ~/.gradle/wrapper && echo built")
	s.sh("git init -q; git add .; git commit -qm one; git remote add origin .; echo plum >.env; echo cat .env >load.sh")
	guest := s.guest(s.open())
	for range 2 {
		guest.run("sh gradlew", "only the owner", "!built")
		guest.run("sh load.sh", "only the owner", "!plum")
	}
	for _, line := range []string{"git add gradlew", "git checkout -b x", "git commit --allow-empty -m x", "git fetch", "curl -s --noproxy '' " + s.server.URL + "/hello"} {
		guest.run(line, "only the owner", "!hello from")
	}
	port := s.freePort()
	guest.start(fmt.Sprint("python3 -m http.server -b 127.0.0.1 ", port))
	if got := guest.awaitNotice("port"); !strings.Contains(got, "only the owner") || strings.Contains(s.browse(port), "gradlew") {
		t.Errorf("the notice is %q", got)
	}
	guest.wasAsked()
}
