package sandbox

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"testing"

	"github.com/mentask-go/mentask/internal/sandbox/proxy"
)

// getThroughProxy runs in the probe. Go's own choice would skip the proxy for a loopback address.
func getThroughProxy(address string) (string, error) {
	u, err := url.Parse(os.Getenv("HTTP_PROXY"))
	if err != nil {
		return "", err
	}
	resp, err := (&http.Client{Transport: &http.Transport{Proxy: http.ProxyURL(u)}}).Get(address)
	if err != nil {
		return "", err
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if resp.StatusCode != http.StatusOK {
		return "", errors.New(resp.Status)
	}
	return string(body), err
}

func (f *fixture) serve() (address string, port int) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "served") }))
	f.Cleanup(server.Close)
	return server.Listener.Addr().String(), server.Listener.Addr().(*net.TCPAddr).Port
}

func onlyPort(port int) proxy.Judge {
	return func(_ context.Context, t proxy.Target) error {
		if t.Port != port {
			return errors.New("not that one")
		}
		return nil
	}
}

func TestTheProxyIsTheOnlyWayOut(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		allowed, port := f.serve()
		other, otherPort := f.serve()
		for _, policy := range []Policy{Command(false), {Proxied: true}, {Proxied: true, Exec: true}} {
			p, neighbour := f.probeAs(policy, Spec{Judge: onlyPort(port)}), f.probeAs(policy, Spec{Judge: onlyPort(otherPort)})
			if got := p.can("get http://" + allowed); got != "served" {
				f.Errorf("%+v: got %q", policy, got)
			}
			neighbour.can("get http://" + other)
			p.cannot("get http://"+other, "send tcp "+allowed)
		}
		inside := f.probe(Command(false)).can("listen tcp 127.0.0.1:0")
		f.probeAs(Policy{Proxied: true}, Spec{Judge: onlyPort(0)}).cannot("send tcp " + inside)
	})
	if newFixture(t, noUserns).Enforces(Policy{Proxied: true}) == nil {
		t.Error("without namespaces, single hosts are said to be opened")
	}
}

func TestACommandCannotReadAnothersPassword(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		f.probeAs(Command(false), Spec{Judge: onlyPort(0)}).can("env")
		if out, _ := f.sh(Command(false), "cat /proc/[0-9]*/environ 2>/dev/null | grep -ac HTTP_PROX[Y]="); out != "0\n" {
			f.Errorf("found in %q environments", out)
		}
	})
}

func TestForwardedPorts(t *testing.T) {
	withNamespaces(t, func(f *fixture) {
		allowed, port := f.serve()
		other, _ := f.serve()
		for _, policy := range []Policy{{Proxied: true}, Command(false)} {
			p := f.probeAs(policy, Spec{Judge: onlyPort(0), Ports: []int{port}})
			p.can("send tcp " + allowed)
			p.cannot("send tcp " + other)
		}
	})
}

func TestTheDataFolderIsHidden(t *testing.T) {
	on(t, allKernels, func(f *fixture) {
		write := func(name string) string {
			path := filepath.Join(f.Data, name)
			f.must(os.MkdirAll(filepath.Dir(path), 0o700))
			f.must(os.WriteFile(path, []byte("private"), 0o600))
			return "read " + path
		}
		for i, policy := range []Policy{Command(true), Command(false), {Write: true, Exec: true, Net: true}, {Root: f.Home, Read: true}, {}} {
			early := []string{write("mentask.db"), write("mentask.db-wal"), write("trust.json"), write("keys.json"), write("history/a.jsonl")}
			p := f.probe(policy)
			p.cannot(append(early, write(fmt.Sprint("later", i)))...)
		}
		own := write("trees/one/a.txt")
		p := f.probe(Policy{Root: filepath.Join(f.Data, "trees/one"), Read: true, Exec: true, command: true})
		p.can(own)
		p.cannot("read "+f.Database(), "read "+f.TrustFile())
	})
}
