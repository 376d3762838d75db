package oauth

import (
	"os"
	"strings"
	"testing"
	"time"

	"golang.org/x/oauth2"
)

// The fixture holds a key and its value, as they are passed to Account.Save.
func TestStoredLogin(t *testing.T) {
	data, err := os.ReadFile("testdata/login.txt")
	if err != nil {
		t.Fatal(err)
	}
	key, value, _ := strings.Cut(strings.TrimSpace(string(data)), " ")
	stored := map[string]string{key: value}
	a := &Account{
		URL:     "https://mcp.example/mcp",
		Load:    func(key string) (string, error) { return stored[key], nil },
		Conceal: func(...string) {},
	}
	if token, err := a.token(t.Context(), nil, ""); token != "fake-access" || err != nil {
		t.Fatalf("token = %q, %v", token, err)
	}
	config, token := a.saved.Config, a.saved.Token
	endpoint := oauth2.Endpoint{AuthURL: "https://login.example/authorize", TokenURL: "https://login.example/token", AuthStyle: oauth2.AuthStyleInParams}
	if config.ClientID != "client" || config.ClientSecret != "fake-secret" || config.Endpoint != endpoint {
		t.Errorf("config = %+v", config)
	}
	if token.RefreshToken != "fake-refresh" || !token.Expiry.Equal(time.Date(2999, 1, 1, 0, 0, 0, 0, time.UTC)) {
		t.Errorf("token = %+v", token)
	}
	if scopes := strings.Join(union(config.Scopes, a.saved.Wanted), " "); scopes != "read write" {
		t.Errorf("scopes = %q", scopes)
	}
}
