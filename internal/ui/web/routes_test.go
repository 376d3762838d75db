package web_test

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/trust"
)

// A new route must be put in one of these lists, or it counts as a conversation's.
func TestWhoMayCallEachRoute(t *testing.T) {
	anyone := []string{
		"GET /openapi.json", "GET /me", "GET /usage", "GET /models", "GET /commands", "POST /render", "GET /sessions", "POST /sessions",
		"GET /plugins", "GET /plugins/{name}", "GET /routines",
	}
	onlyOwner := []string{
		"POST /links", "POST /sessions/{id}/keep", "PATCH /plugins/{name}", "POST /plugins/{name}/rollback", "POST /plugins/{name}/test",
		"POST /plugins/{name}/routines", "DELETE /plugins/{name}/routines", "GET /trust", "PATCH /trust", "POST /trust/approve", "POST /trust/revoke",
	}
	s := newSite(t, "")
	s.write(".mentask/plugins/greet/tool.go", greeter("Hello"))
	owner, ann := s.owner(), s.guest("ann", trust.Auto)
	own, others := ann.newSession(""), owner.newSession("")
	for path, methods := range get[struct{ Paths map[string]map[string]any }](owner, "/openapi.json").Paths {
		for method := range methods {
			route := strings.ToUpper(method) + " " + path
			in := func(session string) string {
				return strings.NewReplacer("/sessions/{id}", session, "{name}", "greet").Replace(route)
			}
			switch {
			case route == "POST /sessions":
				ann.expect(201, route, "")
			case slices.Contains(anyone, route):
				ann.expect(200, in(own), "")
			case slices.Contains(onlyOwner, route):
				ann.expect(403, in(own), "")
			default:
				if got := ann.expect(404, in(others), "") + owner.expect(404, in(own), ""); strings.Count(got, "you have no conversation") != 2 {
					t.Errorf("%s: %s", route, got)
				}
			}
		}
	}
}

func greeter(word string) string {
	return fmt.Sprintf(`// Greets.
package greet

import "context"

type Input struct {
	Name string `+"`json:\"name\"`"+`
}

func Run(ctx context.Context, in Input) (string, error) { return "%s, " + in.Name, nil }
`, word)
}

type trustItem struct {
	Kind     string `json:"kind"`
	Name     string `json:"name"`
	Digest   string `json:"digest"`
	Approved bool   `json:"approved"`
}

func (i trustItem) body() string {
	return fmt.Sprintf(`{"kind":%q,"name":%q,"digest":%q}`, i.Kind, i.Name, i.Digest)
}

func TestAnApprovalCoversOneItemAsItWasShown(t *testing.T) {
	s := newSite(t, "")
	s.write(".mentask/plugins/greet/tool.go", greeter("Hello"))
	s.write(".mentask/plugins/other/tool.go", strings.Replace(greeter("Hello"), "greet", "other", 1))
	owner := s.owner()
	items := func() []trustItem { return get[struct{ Items []trustItem }](owner, "/trust").Items }
	shown := items()[0]
	owner.expect(409, "POST /trust/approve", shown.body()) // the folder comes first
	owner.expect(400, "PATCH /trust", "")
	owner.expect(200, "PATCH /trust", `{"trusted":true}`)
	owner.expect(200, "GET /plugins/greet", "")
	s.write(".mentask/plugins/greet/tool.go", greeter("Goodbye"))
	owner.expect(409, "POST /trust/approve", shown.body())
	owner.expect(200, "POST /trust/approve", items()[0].body())
	if now := items(); len(now) != 2 || now[0].Name != "other" || now[0].Approved || !now[1].Approved {
		t.Errorf("%+v", now)
	}

	type plugin struct {
		Status   string
		Versions []struct{ Diff string }
	}
	if v := get[plugin](owner, "/plugins/greet").Versions; len(v) != 2 || !strings.Contains(v[1].Diff, `-func Run(ctx context.Context, in Input) (string, error) { return "Hello`) {
		t.Errorf("%+v", v)
	}
	owner.expect(200, "POST /trust/revoke", shown.body())
	if status := get[plugin](owner, "/plugins/greet").Status; status != "disabled" {
		t.Errorf("a revoked plugin is %s", status)
	}
	owner.expect(200, "PATCH /plugins/greet", `{"enabled":true}`)
	owner.expect(200, "POST /plugins/greet/rollback", `{"version":1}`)
	if got := s.read(".mentask/plugins/greet/tool.go"); got != greeter("Hello") {
		t.Errorf("after a rollback: %s", got)
	}
	owner.expect(404, "POST /plugins/..%2Fgreet/test", "")
}

func TestRoutinesAreAcceptedAsTheyWereShown(t *testing.T) {
	s := newSite(t, "")
	const file = ".mentask/plugins/greet/routines.json"
	s.write(".mentask/plugins/greet/tool.go", greeter("Hello"))
	routines := func(name string) string {
		return `[{"template":"greet my friend","input":{"name":"` + name + `"}}]`
	}
	s.write(file, routines("Ann"))
	owner := s.owner()
	owner.expect(200, "PATCH /trust", `{"trusted":true}`)
	shown := func() string {
		return fmt.Sprintf(`{"digest":%q}`, get[map[string]any](owner, "/plugins/greet")["routines_digest"])
	}
	stale := shown()
	s.write(file, routines("Bob"))
	owner.expect(409, "POST /plugins/greet/routines", stale)
	owner.expect(200, "POST /plugins/greet/routines", shown())
	session := owner.newSession(trust.Full)
	owner.prompt(session, "greet my friend")
	if done := owner.follow(session, 0).until("done"); done.Text != "Hello, Bob" {
		t.Errorf("%+v", done)
	}
	owner.expect(200, "DELETE /plugins/greet/routines", "")
	if s.read(file) != "" {
		t.Error("the routines are still there")
	}
}

func TestCommandsAndMentionsWorkInAPrompt(t *testing.T) {
	s := newSite(t, "expect (?s)Say hi to Ann\nsay Hi.\nexpect Quince\nsay A fruit.")
	s.write(".mentask/commands/hi.md", "Say hi to $ARGUMENTS")
	s.write(".mentask/plugins/greet/tool.go", greeter("Hello"))
	s.write("notes.txt", "Quince")
	owner := s.owner()
	owner.expect(200, "PATCH /trust", `{"trusted":true}`)
	if got := fmt.Sprint(get[[]struct{ Name, Kind string }](owner, "/commands")); got != "[{hi command} {greet plugin}]" {
		t.Error(got)
	}
	session := owner.newSession(trust.Full)
	f := owner.follow(session, 0)
	for _, turn := range [][2]string{{"/hi Ann", "Hi."}, {"what is in @notes.txt", "A fruit."}, {"/greet Bob", "Hello, Bob"}} {
		owner.prompt(session, turn[0])
		if done := f.until("done"); done.Text != turn[1] {
			t.Errorf("%s: %+v", turn[0], f.seen)
		}
	}
}

func TestOnlyTheOwnerUndoesAnothersWork(t *testing.T) {
	s := newSite(t, `
		call write_file {"path":"a.txt","content":"first\n"}
		say Done.
		call write_file {"path":"b.txt","content":"second\n"}
		say Done.`)
	ann := s.guest("ann", trust.Auto)
	session := ann.newSession(trust.Auto)
	ann.expect(404, "GET "+session+"/undo", "")
	f := ann.follow(session, 0)
	for range 2 {
		ann.prompt(session, "write")
		f.until("done")
	}
	turns := get[[]struct{ ID string }](ann, session+"/changes")
	if diff := ann.expect(200, "GET "+session+"/changes/"+turns[1].ID, ""); !strings.Contains(diff, "+first") || strings.Contains(diff, "second") {
		t.Errorf("the first turn: %s", diff)
	}
	ann.expect(404, "GET "+ann.newSession("")+"/changes/"+turns[1].ID, "")

	shown := get[struct{ Digest string }](ann, session+"/undo")
	s.write("b.txt", "the owner's\n")
	ann.expect(409, "POST "+session+"/undo", `{"conflicts":"keep","digest":"`+shown.Digest+`"}`)
	ann.expect(409, "POST "+session+"/undo", "")
	ann.expect(403, "POST "+session+"/undo", `{"conflicts":"overwrite"}`)
	ann.expect(403, "POST "+session+"/undo", `{"conflicts":"merge"}`)
	ann.expect(200, "POST "+session+"/undo", `{"conflicts":"keep"}`)
	ann.expect(200, "POST "+session+"/undo", "")
	if a, b := s.read("a.txt"), s.read("b.txt"); a != "" || b != "the owner's\n" {
		t.Errorf("%q and %q", a, b)
	}
}

func TestHistoryComesInWholeTurnsWithFragmentsJoined(t *testing.T) {
	type history struct {
		Events        []received
		Earlier, Last int
	}
	s := newSite(t, "say one two three")
	owner := s.owner()
	session := "/sessions/" + s.storeTurns(2*limits.PageTurns)
	owner.prompt(session, "count")
	f := owner.follow(session, 0)
	for range 2*limits.PageTurns + 1 {
		f.until("done")
	}
	s.stop()
	s.start()
	owner = s.owner()
	page := get[history](owner, session+"/history")
	if !slices.ContainsFunc(page.Events, func(e received) bool { return e.Type == "text" && e.Text == "one two three" }) || page.Last != len(f.seen) {
		t.Errorf("%+v", page)
	}
	paged, pages := follower{seen: page.Events}, 1
	for ; page.Earlier > 0; pages++ {
		page = get[history](owner, fmt.Sprint(session, "/history?before=", page.Earlier))
		paged.seen = append(page.Events, paged.seen...)
	}
	if paged.story() != f.story() || pages != 3 {
		t.Errorf("%d pages tell %s", pages, paged.story())
	}
	owner.expect(400, "GET "+session+"/history?before=x", "")
}

func TestABrowserThatIsRefusedGetsAPage(t *testing.T) {
	nobody := client{site: newSite(t, "")}
	for path, want := range map[string]string{"/": "open the link", "/page/main.js": "Not signed in", "/login?code=old": "has been used or has expired"} {
		res := nobody.send(http.MethodGet, path, "", "Accept", "text/html,*/*")
		body, _ := io.ReadAll(res.Body)
		res.Body.Close()
		if res.StatusCode != http.StatusUnauthorized || !strings.HasPrefix(res.Header.Get("Content-Type"), "text/html") || !strings.Contains(string(body), want) {
			t.Errorf("%s: %d %s", path, res.StatusCode, body)
		}
	}
}

func TestAModelCanBeChosenWhereNoneIsConfigured(t *testing.T) {
	s := newSite(t, "say Hello.")
	s.stop()
	s.must(os.MkdirAll(s.dirs.Config, 0o777))
	s.must(os.WriteFile(filepath.Join(s.dirs.Config, "config.toml"), fmt.Appendf(nil, "[providers.mine]\nprotocol = \"chat\"\nbase_url = %q\n", s.model.URL), 0o600))
	s.serve(app.Options{Dirs: s.dirs, Environ: []string{}}, nil)
	owner := s.owner()
	owner.expect(400, "POST /sessions", `{"model":"nowhere:x"}`)
	owner.expect(201, "POST /sessions", `{"model":"mine:test"}`)
	session := "/sessions/" + get[[]struct{ ID string }](owner, "/sessions")[0].ID
	owner.prompt(session, "hello")
	if done := owner.follow(session, 0).until("done"); done.Text != "Hello." {
		t.Errorf("%+v", done)
	}
}

func TestACompactionFreesContext(t *testing.T) {
	s := newSite(t, strings.Repeat("say "+distinctWords(1000)+"\n", 8)+"expect the fruit\nsay A summary.")
	owner := s.owner()
	session := owner.newSession("")
	owner.expect(409, "POST "+session+"/compact", "")
	f := owner.follow(session, 0)
	for range 8 {
		owner.prompt(session, "talk")
		f.until("done")
	}
	before := get[hub.Status](owner, session).Used
	owner.expect(200, "POST "+session+"/compact", `{"focus":"the fruit"}`)
	if after := get[hub.Status](owner, session).Used; after >= before {
		t.Errorf("from %d tokens to %d", before, after)
	}
}
