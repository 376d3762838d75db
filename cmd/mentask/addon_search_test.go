package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// TestSearchAddon uses one server for each service, which accepts only its own form of request.
func TestSearchAddon(t *testing.T) {
	if !hasSandbox() {
		t.Skip("without the sandbox a plugin is not held to one host")
	}
	t.Parallel()
	var strayed atomic.Bool
	other := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { strayed.Store(true) }))
	defer other.Close()
	serve := func(path, query, key, reply string) *httptest.Server {
		return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			switch {
			case r.URL.Query().Get("q") == "moved":
				http.Redirect(w, r, other.URL, http.StatusFound)
			case r.Header.Get("X-Subscription-Token") != key:
				http.Error(w, "wrong key", http.StatusUnprocessableEntity)
			case r.Method != http.MethodGet || r.URL.Path != path || r.URL.RawQuery != query || r.Header.Get("Accept") != "application/json":
				http.Error(w, "unexpected "+r.URL.String(), http.StatusBadRequest)
			default:
				fmt.Fprint(w, reply)
			}
		}))
	}
	brave := serve("/res/v1/web/search", "count=1&q=a%26b+%C3%A9&text_decorations=false", "the-right-key",
		`{"type": "search", "web": {"results": [{"title": "Q&amp;A", "url": "https://example.com/b", "description": "From Brave"}]}}`)
	defer brave.Close()
	searxng := serve("/find/search", "format=json&q=a%26b+%C3%A9", "",
		`{"results": [{"title": "One", "url": "https://example.com/s", "content": "From SearXNG"}, {"title": "Two"}], "unresponsive_engines": []}`)
	defer searxng.Close()

	dirs := paths.Under(paths.Real("/", t.TempDir()))
	save(t, filepath.Join(dirs.Workspace, ".keep"), "")
	save(t, dirs.UserConfig(), "[plugins]\nnative = false\n")
	const search = `mentask plugins run web_search --json --input '{"query": "a&b é", "count": 1}' || true`
	for _, step := range [][2]string{
		{"mentask packs add search --yes", "net=api.search.brave.com"},
		{"mentask packs update search --yes --set url=" + brave.URL + "/res/v1/web/search", "net=" + brave.Listener.Addr().String()},
		{search, "BRAVE_API_KEY is not set"},
		{"BRAVE_API_KEY=another-key " + search, "422"},
		{"BRAVE_API_KEY=the-right-key " + search, `[{"title":"Q&A","url":"https://example.com/b","excerpt":"From Brave"}]`},
		{"mentask packs update search --yes --set url=" + searxng.URL + "/find/", "is installed"},
		{"mentask packs update", "is up to date"},
		{"BRAVE_API_KEY=the-right-key " + search, `[{"title":"One","url":"https://example.com/s","excerpt":"From SearXNG"}]`},
		{strings.Replace(search, "a&b é", "moved", 1), "may not reach " + other.Listener.Addr().String()},
	} {
		if got := strings.ReplaceAll(shell(t, dirs, step[0]), `\u0026`, "&"); !strings.Contains(got, step[1]) {
			t.Errorf("$ %s\n%s\nwant %s", step[0], got, step[1])
		}
	}
	if strayed.Load() {
		t.Error("a redirect took the plugin to another host")
	}
}
