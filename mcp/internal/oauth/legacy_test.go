package oauth

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func TestOnlyTheServersOwnIssuerIsTakenAsItsRoot(t *testing.T) {
	const own, other = "https://mcp.example", "https://login.example"
	server := httptest.NewRequest(http.MethodPost, own+"/mcp", nil).URL
	for _, tt := range []struct{ host, issuer, want string }{
		{own, own + "/oauth", own},
		{own, own + "/", own + "/"},
		{own, own + ".org/oauth", own + ".org/oauth"},
		{own, other + "/oauth", other + "/oauth"},
		{other, own + "/oauth", own + "/oauth"},
	} {
		transport := withRootIssuer(server, roundTripper(func(*http.Request) (*http.Response, error) {
			return &http.Response{Body: io.NopCloser(strings.NewReader(`{"issuer":"` + tt.issuer + `"}`))}, nil
		}))
		resp, err := transport.RoundTrip(httptest.NewRequest(http.MethodGet, tt.host+"/.well-known/oauth-authorization-server", nil))
		if err != nil {
			t.Fatal(err)
		}
		got, _ := io.ReadAll(resp.Body)
		if resp.Body.Close(); string(got) != `{"issuer":"`+tt.want+`"}` {
			t.Errorf("%+v: got %s", tt, got)
		}
	}
}
