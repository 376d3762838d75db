package web

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"slices"
	"strings"
	"testing"

	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// fetch runs the tool with made-up names and addresses. Whatever it dials, it
// reaches only this test's server; the addresses that it asked for are returned.
func fetch(t *testing.T, args string, environ ...string) (res tools.Result, dialled []string) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch r.URL.Path {
		case "/to":
			http.Redirect(w, r, r.URL.RawQuery, http.StatusFound)
		case "/loop":
			http.Redirect(w, r, "/loop", http.StatusFound)
		case "/latin":
			w.Header().Set("Content-Type", "text/plain; charset=iso-8859-1")
			fmt.Fprint(w, "cr\xe8me")
		case "/long":
			fmt.Fprint(w, strings.Repeat("x", 6<<20))
		case "/binary":
			fmt.Fprint(w, "%PDF-1.7")
		case "/missing":
			http.NotFound(w, r)
		default:
			fmt.Fprint(w, `<html><script>evil()</script><nav>menu</nav><h1>Title</h1><a href="/next">on</a></html>`)
		}
	}))
	defer server.Close()
	names := map[string][]string{"site.test": {"203.0.113.7"}, "denied.test": {"203.0.113.8"}, "inner.test": {"10.0.0.7"}, "wiki.test": {"10.0.0.8"}, "mixed.test": {"203.0.113.7", "10.0.0.7"}}
	r := tools.NewRegistry(tools.Options{Gate: func(_ context.Context, req trust.Request) (trust.Grant, error) {
		if slices.Contains(req.Access.Hosts, "denied.test") {
			return trust.Grant{}, errors.New("refused by a rule")
		}
		return trust.Grant{}, nil
	}})
	r.Set("web", []tools.Tool{Tool(Options{
		Private: func(host string) bool { return host == "wiki.test" },
		Dialer: proxy.Dialer{Environ: environ, Resolve: func(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
			for _, text := range names[host] {
				addrs = append(addrs, netip.MustParseAddr(text))
			}
			return addrs, nil
		},
			Dial: func(_ context.Context, network, address string) (net.Conn, error) {
				dialled = append(dialled, address)
				return net.Dial(network, server.Listener.Addr().String())
			}},
	})}, nil)
	return r.Call(t.Context(), tools.Call{Name: "web_fetch", Arguments: []byte(args)}), dialled
}

func TestFetch(t *testing.T) {
	for _, c := range []struct {
		url, want string
		fails     bool
	}{
		{"http://site.test/", "# Title\n\n[on](http://site.test/next)", false},
		{"http://site.test/to?/latin", "crème", false},
		{"http://site.test/long", "call again with offset 40000]", false},
		{"http://site.test/to?http://wiki.test/", "Redirected to http://wiki.test/\n# Title", false},
		{"http://site.test/binary", "application/pdf, not text", true},
		{"http://site.test/missing", "404", true},
		{"http://site.test/loop", "too many redirects", true},
		{"file:///etc/hostname", "not a web address", true},
		{"http://site.test/to?file:///etc/hostname", "not a web address", true},
		{"http://inner.test/", "private address 10.0.0.7", true},
		{"http://mixed.test/", "private address 10.0.0.7", true},
		{"http://site.test/to?http://inner.test/", "private address 10.0.0.7", true},
		{"http://site.test/to?http://DENIED.test./", "refused by a rule", true},
	} {
		res, dialled := fetch(t, fmt.Sprintf(`{"url":%q}`, c.url))
		if res.IsError != c.fails || !strings.Contains(res.Content, c.want) || strings.Contains(res.Content, "evil") || strings.Contains(res.Content, "menu") {
			t.Errorf("%s: got %.200q, want %q", c.url, res.Content, c.want)
		}
		if slices.Contains(dialled, "10.0.0.7:80") || slices.Contains(dialled, "203.0.113.8:80") {
			t.Errorf("%s: dialled %q", c.url, dialled)
		}
	}
	if res, _ := fetch(t, `{"url":"http://site.test/long","offset":5242000}`); !strings.HasSuffix(res.Content, "x\n[only the first 5 MB were read]") {
		t.Errorf("the last page is %.100q", res.Content)
	}
}

func TestFetchUsesTheUsersProxy(t *testing.T) {
	res, dialled := fetch(t, `{"url":"http://site.test/"}`, "HTTP_PROXY=http://corp.test:3128")
	if !strings.Contains(res.Content, "# Title") || !slices.Equal(dialled, []string{"corp.test:3128"}) {
		t.Errorf("got %q from %q", res.Content, dialled)
	}
	if res, dialled := fetch(t, `{"url":"http://inner.test/"}`, "HTTP_PROXY=http://corp.test:3128"); !res.IsError || len(dialled) > 0 {
		t.Errorf("a private address gave %q from %q", res.Content, dialled)
	}
}
