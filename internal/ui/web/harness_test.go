package web_test

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/cli/demo"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/principals"
	"github.com/mentask-go/mentask/internal/provider/modeltest"
	"github.com/mentask-go/mentask/internal/sys/paths"
	"github.com/mentask-go/mentask/internal/ui/hub"
	"github.com/mentask-go/mentask/internal/ui/web"
	"github.com/mentask-go/mentask/trust"
)

func TestMain(m *testing.M) {
	forge.WorkerMain()
	os.Exit(m.Run())
}

// site is a served workspace with a scripted model.
type site struct {
	testing.TB
	dirs   paths.Dirs
	model  *modeltest.Server
	server *web.Server
	// listen, if set, is the address for the next start.
	listen string
	stop   func()
}

func newSite(t testing.TB, script string) *site {
	s := &site{TB: t, dirs: paths.Under(paths.Real("/", t.TempDir())), model: modeltest.Start()}
	s.must(os.MkdirAll(s.dirs.Workspace, 0o777))
	t.Cleanup(func() {
		s.stop()
		s.model.Close()
		if err := s.model.Err(); err != nil && !t.Failed() {
			t.Error("the model:", err)
		}
	})
	s.script(script)
	s.start()
	return s
}

func (s *site) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *site) script(script string) {
	replies, err := modeltest.Parse(script, "testdata")
	s.must(err)
	s.model.Add(replies...)
}

func (s *site) options() app.Options {
	return app.Options{Dirs: s.dirs, Environ: []string{"PATH=/usr/bin:/bin"}, Flags: config.Flags{Model: "compat:test", BaseURL: s.model.URL}}
}

// newDemoSite serves the demo's workspace, which has conversations, a plugin and a routine.
func newDemoSite(t testing.TB) *site {
	opts, prompts, err := demo.Prepare(t.Context(), t.TempDir())
	s := &site{TB: t, dirs: opts.Dirs}
	s.must(err)
	s.serve(opts, prompts)
	t.Cleanup(func() { s.stop() })
	return s
}

func (s *site) write(name, text string) {
	path := filepath.Join(s.dirs.Workspace, name)
	s.must(os.MkdirAll(filepath.Dir(path), 0o777))
	s.must(os.WriteFile(path, []byte(text), 0o666))
}

// read returns "" for a file that is not there.
func (s *site) read(name string) string {
	data, _ := os.ReadFile(filepath.Join(s.dirs.Workspace, name))
	return string(data)
}

func (s *site) start() { s.serve(s.options(), nil) }

func (s *site) serve(opts app.Options, suggestions []string) {
	w, err := app.OpenWorkspace(opts)
	s.must(err)
	conversations, err := hub.New(w, opts.Session)
	s.must(err)
	s.server, err = web.Listen(conversations, web.Options{Listen: cmp.Or(s.listen, "127.0.0.1:0"), Suggestions: suggestions})
	s.must(err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error)
	go func() { served <- s.server.Serve(ctx) }()
	s.stop = sync.OnceFunc(func() {
		cancel()
		s.must(<-served)
		s.must(conversations.Close())
		s.must(w.Close())
	})
}

// client is one principal's connection.
type client struct {
	*site
	header http.Header
}

// owner signs in with a fresh link.
func (s *site) owner() client {
	req, err := http.NewRequest(http.MethodGet, s.server.NewLink(), nil)
	s.must(err)
	res, err := http.DefaultTransport.RoundTrip(req)
	s.must(err)
	defer res.Body.Close()
	cookie := res.Cookies()[0]
	return client{s, http.Header{"Cookie": {cookie.Name + "=" + cookie.Value}}}
}

func (s *site) guest(name string, ceiling trust.Mode) client {
	token, err := principals.Open(s.dirs).Add(principals.Principal{Name: name, Mode: ceiling}, false)
	s.must(err)
	return client{s, http.Header{"Authorization": {"Bearer " + token}}}
}

// patience only ends a wait that has failed, so it can suit the slowest machine.
const patience = time.Minute

func (c client) send(method, path, body string, header ...string) *http.Response {
	c.Helper()
	ctx, cancel := context.WithTimeout(c.Context(), patience)
	c.Cleanup(cancel)
	req, err := http.NewRequestWithContext(ctx, method, c.server.URL()+path, strings.NewReader(body))
	c.must(err)
	for name, values := range c.header {
		req.Header[name] = values
	}
	for i := 0; i < len(header); i += 2 {
		req.Header.Set(header[i], header[i+1])
	}
	req.Host = req.Header.Get("Host")
	res, err := http.DefaultTransport.RoundTrip(req)
	c.must(err)
	return res
}

// expect makes a request such as "GET /sessions", checks its status and returns its body.
func (c client) expect(status int, request, body string, header ...string) string {
	c.Helper()
	method, path, _ := strings.Cut(request, " ")
	res := c.send(method, "/api/v1"+path, body, header...)
	defer res.Body.Close()
	text, err := io.ReadAll(res.Body)
	c.must(err)
	if res.StatusCode != status {
		c.Fatalf("%s: status %d, want %d: %s", request, res.StatusCode, status, text)
	}
	return string(text)
}

// get decodes the answer to a GET.
func get[T any](c client, path string) (out T) {
	c.Helper()
	c.must(json.Unmarshal([]byte(c.expect(200, "GET "+path, "")), &out))
	return out
}

// newSession returns the path of a new conversation.
func (c client) newSession(mode trust.Mode) string {
	c.Helper()
	var made hub.Status
	c.must(json.Unmarshal([]byte(c.expect(201, "POST /sessions", fmt.Sprintf(`{"mode":%q}`, mode))), &made))
	return "/sessions/" + made.ID
}

func (c client) prompt(session, text string) string {
	c.Helper()
	return c.expect(202, "POST "+session+"/prompts", fmt.Sprintf(`{"text":%q}`, text))
}

// received is an event as a client sees it.
type received struct {
	Number                                           int `json:"-"`
	Type, ID, Text, Tool, Reason, Content, Principal string
	Always                                           []string
}

// follower reads an event stream.
type follower struct {
	client
	lines *bufio.Scanner
	close func() error
	seen  []received
}

func (c client) follow(session string, after int) *follower {
	c.Helper()
	res := c.send(http.MethodGet, "/api/v1"+session+"/events", "", "Last-Event-ID", strconv.Itoa(after))
	if res.StatusCode != http.StatusOK {
		c.Fatalf("the events of %s: status %d", session, res.StatusCode)
	}
	c.Cleanup(func() { res.Body.Close() })
	return &follower{client: c, lines: bufio.NewScanner(res.Body), close: res.Body.Close}
}

func (f *follower) next() (e received, ok bool) {
	for f.lines.Scan() {
		if number, ok := strings.CutPrefix(f.lines.Text(), "id: "); ok {
			e.Number, _ = strconv.Atoi(number)
		} else if data, ok := strings.CutPrefix(f.lines.Text(), "data: "); ok {
			f.must(json.Unmarshal([]byte(data), &e))
			f.seen = append(f.seen, e)
			return e, true
		}
	}
	return e, false
}

// until returns the next event of a type.
func (f *follower) until(kind string) received {
	f.Helper()
	for {
		e, ok := f.next()
		if !ok {
			f.Fatalf("the stream ended (%v) with no %s event, after %+v", f.lines.Err(), kind, f.seen)
		}
		if e.Type == kind {
			return e
		}
	}
}

// story tells the events seen so far in a line: prompts, replies and how turns ended.
func (f *follower) story() string {
	var story strings.Builder
	for _, e := range f.seen {
		switch e.Type {
		case "prompt":
			story.WriteString("<" + e.Text + ">")
		case "text":
			story.WriteString(e.Text)
		case "done":
			story.WriteString("[" + e.Reason + "]")
		}
	}
	return story.String()
}
