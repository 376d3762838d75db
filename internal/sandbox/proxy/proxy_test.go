package proxy

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"net/url"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
)

// world is a made-up network. Whatever is dialled in it, only the test's own
// servers are reached: port 443 has TLS, and port 3128 is the upstream proxy.
type world struct {
	testing.TB
	plain, secure *httptest.Server
	upstream      string

	mu  sync.Mutex
	log []string
}

func newWorld(tb testing.TB) *world {
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/big" {
			for block, i := make([]byte, 1<<20), 0; i < 200; i++ {
				_, _ = w.Write(block)
			}
			return
		}
		body, _ := io.ReadAll(r.Body)
		fmt.Fprintf(w, "%s %s %s%s", r.Host, r.URL.RequestURI(), body, r.Header.Get("Proxy-Authorization"))
	})
	w := &world{TB: tb, plain: httptest.NewServer(handler), secure: httptest.NewTLSServer(handler)}
	tb.Cleanup(w.plain.Close)
	tb.Cleanup(w.secure.Close)
	return w
}

func (w *world) record(words ...string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.log = append(w.log, strings.Join(words, " "))
}

func (w *world) take() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	log := strings.Join(w.log, "; ")
	w.log = nil
	return log
}

func (w *world) dialer(environ ...string) Dialer {
	names := map[string][]string{"example.com": {"203.0.113.7"}, "inner.test": {"10.0.0.7"}, "mixed.test": {"203.0.113.7", "169.254.0.9"}, "back.test": {"127.0.0.1"}}
	return Dialer{
		Environ: environ,
		Resolve: func(_ context.Context, _, host string) (addrs []netip.Addr, _ error) {
			w.record("resolve", host)
			for _, text := range names[host] {
				addrs = append(addrs, netip.MustParseAddr(text))
			}
			if addrs == nil {
				return nil, errors.New("no such host")
			}
			return addrs, nil
		},
		Dial: func(_ context.Context, network, address string) (net.Conn, error) {
			w.record("dial", address)
			switch {
			case strings.HasSuffix(address, ":443"):
				return net.Dial(network, w.secure.Listener.Addr().String())
			case strings.HasSuffix(address, ":3128"):
				return net.Dial(network, w.upstream)
			}
			return net.Dial(network, w.plain.Listener.Addr().String())
		},
	}
}

func (w *world) serve(d Dialer) *Server {
	l, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		w.Fatal(err)
	}
	w.Cleanup(func() { l.Close() })
	return Serve(l, d)
}

func allowing(hosts ...string) Judge {
	return func(_ context.Context, t Target) error {
		if !slices.Contains(hosts, t.Host) {
			return fmt.Errorf("no %s", t)
		}
		return nil
	}
}

func (w *world) client(proxy string) *http.Client {
	u, err := url.Parse(proxy)
	if err != nil {
		w.Fatal(err)
	}
	transport := w.secure.Client().Transport.(*http.Transport).Clone()
	transport.Proxy = http.ProxyURL(u)
	w.Cleanup(transport.CloseIdleConnections)
	return &http.Client{Transport: transport}
}

func (w *world) post(proxy, address string) string {
	resp, err := w.client(proxy).Post(address, "text/plain", strings.NewReader("sent"))
	if err != nil {
		return err.Error()
	}
	defer resp.Body.Close()
	body, _ := io.ReadAll(resp.Body)
	return fmt.Sprintf("%d %s.", resp.StatusCode, body)
}

func TestOnlyWhatTheJudgeAllowsIsLookedUpOrDialled(t *testing.T) {
	w := newWorld(t)
	proxy := w.serve(w.dialer()).Admit(t.Context(), allowing("example.com", "inner.test", "mixed.test", "back.test", "gone.test"))
	socks := strings.Replace(proxy, "http", "socks5h", 1)
	for _, c := range []struct{ proxy, address, want, log string }{
		{proxy, "http://EXAMPLE.com./a?b;c", "200 EXAMPLE.com. /a?b;c sent.", "resolve example.com; dial 203.0.113.7:80"},
		{proxy, "https://example.com/", "200 example.com / sent.", "resolve example.com; dial 203.0.113.7:443"},
		{socks, "https://example.com/", "200 example.com / sent.", "resolve example.com; dial 203.0.113.7:443"},
		{proxy, "http://other.test/", "403 mentask's sandbox: no other.test:80", ""},
		{proxy, "https://other.test/", "Forbidden", ""},
		{socks, "https://other.test/", "not allowed by ruleset", ""},
		{socks, "http://[2001:db8::1]/", "not allowed by ruleset", ""},
		{proxy, "http://inner.test/", "no 10.0.0.7:80", "resolve inner.test"},
		{proxy, "http://mixed.test/", "no 169.254.0.9:80", "resolve mixed.test"},
		{proxy, "http://back.test:5432/", "no 127.0.0.1:5432", "resolve back.test"},
		{proxy, "http://gone.test/", "502 mentask's sandbox: no such host", "resolve gone.test"},
	} {
		if got, log := w.post(c.proxy, c.address), w.take(); !strings.Contains(got, c.want) || log != c.log {
			t.Errorf("%.5s %s: got %q after %q, want %q after %q", c.proxy, c.address, got, log, c.want, c.log)
		}
	}
}

func TestEachClientHasItsOwnJudge(t *testing.T) {
	w := newWorld(t)
	s := w.serve(w.dialer())
	ctx, end := context.WithCancel(t.Context())
	first, second := s.Admit(ctx, allowing("example.com")), s.Admit(t.Context(), allowing())
	check := func(proxy, want string) {
		t.Helper()
		if got := w.post(proxy, "http://example.com/"); !strings.Contains(got, want) {
			t.Errorf("through %s: got %q, want %q", proxy, got, want)
		}
	}
	check(first, "200 ")
	check(second, "403 ")
	check("http://"+s.listener.Addr().String(), "407 ")
	check("socks5://"+s.listener.Addr().String(), "no acceptable authentication")
	check("socks5://mentask:other@"+s.listener.Addr().String(), "authentication failed")
	end()
	check(first, "407 ")
}

func TestTheUsersProxyIsUsed(t *testing.T) {
	w := newWorld(t)
	outer := w.serve(Dialer{
		Dial: w.dialer().Dial,
		Resolve: func(context.Context, string, string) ([]netip.Addr, error) {
			return []netip.Addr{netip.MustParseAddr("203.0.113.99")}, nil
		},
	})
	w.upstream = outer.listener.Addr().String()
	upstream := strings.Replace(outer.Admit(t.Context(), allowing("example.com", "far.test")), w.upstream, "corp.test:3128", 1)
	for _, c := range []struct {
		environ            []string
		address, want, log string
	}{
		{[]string{"HTTPS_PROXY=" + upstream}, "https://example.com/", "200 ", "resolve example.com; dial corp.test:3128; dial 203.0.113.99:443"},
		{[]string{"ALL_PROXY=" + strings.Replace(upstream, "http", "socks5", 1)}, "https://example.com/", "200 ", "resolve example.com; dial corp.test:3128; dial 203.0.113.99:443"},
		{[]string{"http_proxy=" + upstream}, "http://far.test/", "200 far.test / sent.", "resolve far.test; dial corp.test:3128; dial 203.0.113.99:80"},
		{[]string{"http_proxy=" + upstream, "NO_PROXY=example.com"}, "http://example.com/", "200 ", "resolve example.com; dial 203.0.113.7:80"},
		{[]string{"http_proxy=" + upstream}, "http://inner.test/", "403 ", "resolve inner.test"},
		{[]string{"HTTPS_PROXY=http://corp.test:3128"}, "https://example.com/", "Bad Gateway", "resolve example.com; dial corp.test:3128"},
	} {
		proxy := w.serve(w.dialer(c.environ...)).Admit(t.Context(), allowing("example.com", "far.test", "inner.test"))
		if got, log := w.post(proxy, c.address), w.take(); !strings.Contains(got, c.want) || log != c.log {
			t.Errorf("%q %s: got %q after %q, want %q after %q", c.environ, c.address, got, log, c.want, c.log)
		}
	}
}

func TestParseTarget(t *testing.T) {
	for address, want := range map[string]Target{
		"Example.COM.:443":      {Host: "example.com", Port: 443},
		"localhost:80":          {Host: "localhost", Port: 80, Private: true, Loopback: true},
		"[::ffff:127.0.0.1]:80": {Host: "127.0.0.1", Port: 80, Private: true, Loopback: true},
		"0.0.0.0:80":            {Host: "0.0.0.0", Port: 80, Private: true, Loopback: true},
		"10.0.0.1:80":           {Host: "10.0.0.1", Port: 80, Private: true},
		"2130706433:80":         {}, "0x7f.1:80": {}, "a.0x7f:80": {}, "*:80": {}, "a*b.com:80": {}, "a\x1bb.com:80": {}, ":80": {}, "a.com": {}, "a.com:0": {}, "a.com:65536": {},
	} {
		if got, err := ParseTarget(address); got != want || (err == nil) != (want != Target{}) {
			t.Errorf("%q: got %+v, %v", address, got, err)
		}
	}
}

// BenchmarkDownload reports by how much 200 MB through the proxy grow the memory
// that the process holds, server and client included.
func BenchmarkDownload(b *testing.B) {
	for _, scheme := range []string{"http", "https"} {
		b.Run(scheme, func(b *testing.B) {
			w := newWorld(b)
			client := w.client(w.serve(w.dialer()).Admit(b.Context(), allowing("example.com")))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			b.SetBytes(200 << 20)
			for b.Loop() {
				resp, err := client.Get(scheme + "://example.com/big")
				if err != nil {
					b.Fatal(err)
				}
				if n, err := io.Copy(io.Discard, resp.Body); n != 200<<20 {
					b.Fatal(n, err)
				}
				resp.Body.Close()
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(after.Sys-before.Sys)/(1<<20), "MB-grown")
		})
	}
}

func TestIsPublic(t *testing.T) {
	for text, want := range map[string]bool{
		"203.0.113.7": true, "2001:db8::1": true, "64:ff9b::cb00:7107": true,
		"127.0.0.1": false, "0.0.0.0": false, "169.254.1.1": false, "100.64.0.1": false, "192.168.1.1": false, "224.0.0.1": false,
		"::1": false, "::ffff:10.0.0.1": false, "fd00::1": false, "fe80::1%eth0": false, "64:ff9b::a00:1": false, "2002:a00:1::": false,
	} {
		if isPublic(netip.MustParseAddr(text)) != want {
			t.Errorf("isPublic(%s) is not %t", text, want)
		}
	}
}
