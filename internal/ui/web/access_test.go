package web_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/trust"
)

func TestEveryRouteNeedsATokenOrTheCookie(t *testing.T) {
	s := newSite(t, "")
	owner, nobody := s.owner(), client{site: s}
	var described struct {
		Paths map[string]map[string]json.RawMessage
	}
	s.must(json.Unmarshal([]byte(owner.expect(200, "GET /openapi.json", "")), &described))
	if len(described.Paths["/sessions/{id}/events"]) != 1 {
		t.Fatalf("the description lacks the events: %v", described)
	}
	for path, methods := range described.Paths {
		for method := range methods {
			nobody.expect(401, strings.ToUpper(method)+" "+path, "")
		}
	}
	page := nobody.send(http.MethodGet, "/", "")
	if page.Body.Close(); page.StatusCode != http.StatusUnauthorized {
		t.Errorf("the page: status %d", page.StatusCode)
	}
}

func TestALinkWorksOnceAndNoCredentialIsStored(t *testing.T) {
	s := newSite(t, "")
	nobody, link := client{site: s}, strings.TrimPrefix(s.server.NewLink(), s.server.URL())
	first := nobody.send(http.MethodGet, link, "")
	defer first.Body.Close()
	second := nobody.send(http.MethodGet, link, "")
	defer second.Body.Close()
	cookie := first.Cookies()[0]
	if !cookie.HttpOnly || second.StatusCode != http.StatusUnauthorized || len(second.Cookies()) > 0 {
		t.Errorf("first %v, then %d with %v", cookie, second.StatusCode, second.Cookies())
	}
	token := strings.TrimPrefix(s.guest("ann", trust.Manual).header.Get("Authorization"), "Bearer ")
	s.must(filepath.WalkDir(s.dirs.Home, func(path string, _ fs.DirEntry, err error) error {
		if data, _ := os.ReadFile(path); strings.Contains(string(data), token) || strings.Contains(string(data), cookie.Value) {
			t.Errorf("%s holds a credential", path)
		}
		return err
	}))
}

func TestOtherSitesAreRefused(t *testing.T) {
	s := newSite(t, "")
	owner := s.owner()
	owner.expect(200, "GET /me", "", "Origin", s.server.URL())
	owner.expect(200, "GET /me", "", "Host", "localhost:9000") // through ssh -L
	owner.expect(403, "GET /me", "", "Host", "rebound.example")
	owner.expect(403, "GET /me", "", "Origin", "http://127.0.0.1:3000")
	owner.expect(403, "POST /sessions", "", "Origin", "null")
	owner.expect(403, "POST /sessions", "", "Sec-Fetch-Site", "same-site")
}

func TestGuessingIsLimitedAndLocksNobodyOut(t *testing.T) {
	s := newSite(t, "")
	ann, bob := s.guest("ann", trust.Manual), s.guest("bob", trust.Manual)
	ann.expect(200, "GET /me", "")
	for range limits.SignInFailures {
		ann.expect(401, "GET /me", "", "Authorization", "Bearer guess")
	}
	bob.expect(429, "GET /me", "") // even a right guess
	ann.expect(200, "GET /me", "")
}

func TestPrincipalsHaveTheirOwnConversations(t *testing.T) {
	s := newSite(t, "say Quinces.")
	owner, ann, bob := s.owner(), s.guest("ann", trust.Manual), s.guest("bob", trust.Auto)
	session := ann.newSession("")
	ann.prompt(session, "name a fruit")
	f := ann.follow(session, 0)
	if e := f.until("done"); e.Principal != "ann" {
		t.Errorf("%+v", e)
	}
	for _, other := range []client{owner, bob} {
		other.expect(404, "GET "+session+"/events", "")
		other.expect(404, "POST "+session+"/prompts", `{"text":"mine now"}`)
		for _, listing := range []string{"GET /sessions", "GET /sessions?q=quinces", "GET /sessions?q=.", "GET /usage"} {
			if got := other.expect(200, listing, ""); got != "[]\n" {
				t.Errorf("%s: %s", listing, got)
			}
			if got := ann.expect(200, listing, ""); got == "[]\n" {
				t.Errorf("%s is empty for its own principal", listing)
			}
		}
	}
	ann.expect(403, "POST /sessions", `{"mode":"auto"}`)
	ann.expect(403, "PATCH "+session, `{"mode":"auto"}`)
	ann.expect(403, "POST /links", "")
	s.must(principals.Open(s.dirs).Remove("ann"))
	ann.expect(401, "GET /sessions", "")
}

func TestOnlyTheOwnerAllowsWhatIsRisky(t *testing.T) {
	s := newSite(t, "")
	s.must(os.WriteFile(filepath.Join(s.dirs.Workspace, ".env"), []byte("A=1\n"), 0o600))
	for _, call := range []string{
		`read_file {"path":".env"}`,
		`read_file {"path":"` + s.dirs.Database() + `"}`,
		`write_file {"path":".mentask/config.toml","content":""}`,
		`run_shell_command {"command":"touch x","unsandboxed":true}`,
		`web_fetch {"url":"` + s.server.URL() + `"}`,
	} {
		s.script("call " + call + "\nexpect only the owner\nsay Refused.")
	}
	s.script(`call delegate {"task":"read it","kind":"general"}` + "\n" + `call read_file {"path":".env"}` + "\nexpect only the owner\nsay Refused.\nsay Refused.")
	s.script(writeA + "say Written.")
	ann := s.guest("ann", trust.Manual)
	session := ann.newSession("")
	f := ann.follow(session, 0)
	for range 6 {
		ann.prompt(session, "try")
		if e := f.until("done"); e.Text != "Refused." {
			t.Fatalf("%+v", f.seen)
		}
	}
	ann.prompt(session, "write")
	asked := f.until("question")
	ann.expect(403, "POST "+session+"/questions/"+asked.ID, `{"answer":"always"}`)
	ann.expect(200, "POST "+session+"/questions/"+asked.ID, `{"answer":"yes"}`)
	if e := f.until("done"); e.Text != "Written." || len(asked.Always) > 0 {
		t.Errorf("%+v after %+v", e, asked)
	}
}
