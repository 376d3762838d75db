package forge_test

import (
	"context"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/mentask-go/mentask/forge"
	"github.com/mentask-go/mentask/internal/sandbox"
	"github.com/mentask-go/mentask/internal/sandbox/proxy"
	"github.com/mentask-go/mentask/trust"
)

// client fetches the URL s, or with n connects to the address s directly.
func client(allow string) string {
	return source("client", allow, "io net net/http", `if in.N != 0 {
	_, err := net.Dial("tcp", in.S)
	return err == nil, nil
}
res, err := http.Get(in.S)
if err != nil {
	return nil, err
}
body, err := io.ReadAll(res.Body)
if res.StatusCode != 200 {
	return res.StatusCode, nil
}
return string(body), err`)
}

func serve(t testing.TB, handle http.HandlerFunc) (address string) {
	server := httptest.NewServer(handle)
	t.Cleanup(server.Close)
	return server.Listener.Addr().String()
}

func hello(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, "hello") }

func TestAPluginIsHeldToItsHost(t *testing.T) {
	inBothEngines(t, func(a *agent, engine string) {
		a.needsKernel()
		var reached atomic.Int32
		other := serve(a, func(w http.ResponseWriter, r *http.Request) { reached.Add(1); hello(w, r) })
		own := serve(a, func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path == "/away" {
				http.Redirect(w, r, "http://"+other, http.StatusFound)
				return
			}
			hello(w, r)
		})
		get := func(allow, address string) (string, string) {
			o := a.run(engine, client(allow), fmt.Sprintf(`{"s": "http://%s"}`, address))
			return string(o.Result) + o.Message, o.Output
		}
		if got, _ := get("net="+own, own); got != `"hello"` {
			a.Errorf("its own host gave %s", got)
		}
		for _, address := range []string{other, own + "/away"} {
			if got, printed := get("net="+own, address); got != "403" || !strings.Contains(printed, "may not reach "+other) {
				a.Errorf("%s gave %s, and printed %q", address, got, printed)
			}
		}
		a.returns(a.run(engine, client("net="+own), fmt.Sprintf(`{"n": 1, "s": %q}`, own)), "true")
		a.returns(a.run(engine, client("net="+own), fmt.Sprintf(`{"n": 1, "s": %q}`, other)), "false")
		if engine == "native" {
			return // each list of hosts would be another build
		}
		if got, _ := get("net=api.example.test", other); got != "403" || reached.Load() != 0 {
			a.Errorf("another host gave %s, and was reached %d times", got, reached.Load())
		}
		if got, _ := get("net=LocalHost", other); got != `"hello"` {
			a.Errorf("a host with no port gave %s", got)
		}
		for _, bad := range []string{"net=", "net=*", "net=*.example.test", "net=https://example.test", "net=example.test/v1", "net=example.test:0", "net=a:b"} {
			a.stops(a.run(engine, client(bad), ""), "check", "does not name one host")
		}
	})
}

func TestAPluginReachesItsHostOverTLS(t *testing.T) {
	own, other := httptest.NewTLSServer(http.HandlerFunc(hello)), httptest.NewTLSServer(http.HandlerFunc(hello))
	defer own.Close()
	defer other.Close()
	certificate := filepath.Join(t.TempDir(), "ca.pem")
	must(t, os.WriteFile(certificate, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: own.Certificate().Raw}), 0o600))
	inBothEngines(t, func(a *agent, engine string) {
		a.needsKernel()
		code := client("net=" + own.Listener.Addr().String())
		a.returns(a.run(engine, code, fmt.Sprintf(`{"s": %q}`, own.URL)), `"hello"`)
		refused := a.run(engine, code, fmt.Sprintf(`{"s": %q}`, other.URL))
		a.stops(refused, "run", "Forbidden")
		a.contains(refused.Output, "may not reach "+other.Listener.Addr().String())
	}, func(o *forge.Options) {
		sb := sandbox.New(sandbox.Options{Dirs: o.Dirs, Dialer: proxy.Dialer{Environ: []string{"SSL_CERT_FILE=" + certificate}}})
		t.Cleanup(func() { sb.Close() })
		o.Sandbox = sb
	})
}

func TestNetRulesApplyToAPluginsHost(t *testing.T) {
	a := newAgent(t).needsKernel()
	for _, tc := range []struct{ effect, rule, allow, want string }{
		{"allow", "net(api.example.test)", "net=API.example.test:443", ""},
		{"allow", "net(*.example.test)", "net=api.example.test", ""},
		{"allow", "net(api.example.test:443)", "net=api.example.test", "nobody to ask"},
		{"allow", "net(api.example.test)", "net=api.example.test net=b.test", "reaches b.test"},
		{"allow", "net(api.example.test)", "net=api.example.test net", "can use the network"},
		{"deny", "net(api.example.test)", "net=api.example.test:443", "is denied"},
		{"deny", "net(api.example.test:22)", "net=api.example.test", "is denied"},
	} {
		gate := trust.NewGate(trust.Options{Dirs: a.dirs, Mode: trust.Auto, Rules: func() []trust.Rule { return []trust.Rule{{Effect: tc.effect, Text: tc.rule}} }})
		a.write(".mentask/plugins/client.go", client(tc.allow))
		_, err := gate.Check(a.Context(), trust.Request{Tool: "client", Access: trust.Access{Capabilities: a.List()[0].Allow}})
		if (err == nil) != (tc.want == "") || !strings.Contains(fmt.Sprint(err), tc.want) {
			t.Errorf("%+v: %v", tc, err)
		}
	}
}

func TestAlwaysHoldsForThatContentAlone(t *testing.T) {
	a := newAgent(t).needsKernel()
	address := serve(t, hello)
	allow, input := "env=CI_TOKEN net="+address, fmt.Sprintf(`{"s": "http://%s"}`, address)
	a.write(".mentask/plugins/client.go", client(allow))
	a.approveAll()
	a.gate.SetMode(trust.Manual)
	var offered []string
	a.gate.SetAsker(func(_ context.Context, q trust.Question) (trust.Answer, error) {
		offered = append(offered, strings.Join(q.Rules, " "))
		return trust.Answer{Allow: true, Always: true}, nil
	})
	a.gives(a.call("client", input), "hello")
	a.gives(a.call("client", input), "hello")
	a.ok(a.call("run_go", map[string]any{"source": client(allow), "input": map[string]any{"n": 1, "s": address}}))
	if fmt.Sprintf("%q", offered) != `["client" ""]` {
		t.Errorf("the questions offered %q", offered)
	}

	a = a.restart()
	a.gate.SetMode(trust.Manual)
	a.gives(a.call("client", input), "hello")
	a.write(".mentask/plugins/client.go", client(allow)+"// edited\n")
	a.approveAll()
	a.fails(a.call("client", input), "nobody to ask")
}
