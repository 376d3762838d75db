package forge_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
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
