package oauth

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
)

// withRootIssuer is for servers of protocol 2025-03-26. That had them keep their
// OAuth metadata at the root even if the issuer has a path, which the SDK rejects
// as a mismatch. An issuer on the MCP server's own origin is taken as that origin:
// the server could name any issuer anyway. Every other mismatch still fails.
func withRootIssuer(server *url.URL, next http.RoundTripper) http.RoundTripper {
	origin := server.Scheme + "://" + server.Host
	return roundTripper(func(req *http.Request) (*http.Response, error) {
		resp, err := next.RoundTrip(req)
		if err != nil || req.URL.String() != origin+"/.well-known/oauth-authorization-server" {
			return resp, err
		}
		defer resp.Body.Close()
		data, err := io.ReadAll(io.LimitReader(resp.Body, limits.MCPMessageBytes))
		var metadata map[string]any
		if err == nil && json.Unmarshal(data, &metadata) == nil {
			if issuer, _ := metadata["issuer"].(string); strings.HasPrefix(issuer, origin+"/") && strings.Trim(issuer[len(origin):], "/") != "" {
				metadata["issuer"] = origin
				data, err = json.Marshal(metadata)
			}
		}
		if err != nil {
			return nil, err
		}
		resp.Body, resp.ContentLength = io.NopCloser(bytes.NewReader(data)), int64(len(data))
		return resp, nil
	})
}
