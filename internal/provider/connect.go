package provider

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/wire"
)

// target is a model whose address and key are settled.
type target struct {
	wire.Endpoint
	service Service
	// operator is the service whose quirks, limits and prices apply.
	operator   Service
	credential credential
	facts      facts
	local      bool
}

// connect settles a service's address and key.
func connect(ctx context.Context, opts Options, service Service) (t target, err error) {
	settings := opts.Providers[service.Name]
	if settings.Err != nil {
		return t, settings.Err
	}
	if t.credential, err = findKey(ctx, opts, service); err != nil {
		return t, err
	}
	address := addressOf(opts, service, t.credential)
	if address == "" {
		return t, errNoAddress(service)
	}
	u, err := parseAddress(address)
	if err != nil {
		return t, err
	}
	if t.HTTP, err = newTransport(opts); err != nil {
		return t, err
	}
	t.service, t.operator, t.Key = service, service.operator(u), t.credential.key
	t.HTTP.Header, t.HTTP.Query = settings.Headers, u.RawQuery
	if t.operator.Name == "azure" {
		t.atAzure(u, settings)
	}
	t.BaseURL = baseOf(u, t.service.protocol)
	// A gateway may take its credentials in a header of its own.
	if t.Key == "" && !service.Local && !service.named && len(settings.Headers) == 0 {
		return t, fmt.Errorf("%s %w; set %s, or run `mentask auth login %[1]s`", service.Name, ErrNoKey, service.KeyVariables[0])
	}
	return t, nil
}

func errNoAddress(service Service) error {
	switch {
	case service.named:
		return fmt.Errorf("%s needs the server's address; set base_url under [providers.%[1]s]", service.Name)
	case len(service.addressVariables) > 0:
		return fmt.Errorf("%s needs the server's address; set %s, or base_url under [providers.%[1]s]", service.Name, service.addressVariables[0])
	}
	return fmt.Errorf("%s needs the server's address; add --base-url, such as http://localhost:8080/v1", service.Name)
}

// atAzure takes any address that Azure's portal shows: that of a resource, or of
// one deployment.
func (t *target) atAzure(u *url.URL, settings Settings) {
	switch path := strings.Trim(u.Path, "/"); {
	case path == "":
		u.Path = "/openai/v1"
	case settings.Protocol == "" && strings.Contains(path, "/deployments/"):
		t.service.protocol = protocolChat
	}
	// The older routes take a key only in this header. What a command prints is
	// usually a token, which goes as a bearer.
	if t.Key != "" && t.credential.renew == nil {
		t.HTTP.Header = map[string]string{"Api-Key": t.Key}
		maps.Copy(t.HTTP.Header, settings.Headers)
	}
}

// addressOf follows a variable such as OPENAI_BASE_URL only with the key from its
// twin: any other key was made for the service itself, if that has an address.
func addressOf(opts Options, service Service, key credential) string {
	address := opts.BaseURL
	if service.Name == "ollama" {
		address = cmp.Or(address, ollamaHost(opts))
	}
	address = cmp.Or(address, opts.Providers[service.Name].BaseURL)
	if variable := firstSet(opts, service.addressVariables); variable != "" && (service.BaseURL == "" || slices.Contains(service.KeyVariables, key.variable)) {
		address = cmp.Or(address, opts.getenv(variable))
	}
	return cmp.Or(address, service.BaseURL)
}

// parseAddress refuses a secret in the address, because addresses are shown and logged.
func parseAddress(address string) (*url.URL, error) {
	address = strings.TrimSpace(address)
	u, err := url.Parse(address)
	if err != nil || u.Hostname() == "" || u.Scheme != "http" && u.Scheme != "https" {
		return nil, fmt.Errorf("the base URL %q must be a full address, such as http://localhost:8080/v1", address)
	}
	secret := u.User != nil
	for name := range u.Query() {
		secret = secret || slices.ContainsFunc([]string{"key", "token", "secret", "password", "sig", "code"}, func(word string) bool {
			return strings.Contains(strings.ToLower(name), word)
		})
	}
	if secret {
		return nil, fmt.Errorf("the base URL for %s holds a password or a key; give the key in %s", u.Host, anyKeyVariable)
	}
	return u, nil
}

// baseOf drops the query, and whatever ending the protocol's adapter adds itself.
func baseOf(u *url.URL, protocol string) string {
	endings := []string{"/chat/completions"}
	switch protocol {
	case protocolResponses:
		endings = append(endings, "/responses")
	case protocolAnthropic:
		endings = []string{"/messages", "/v1"}
	case protocolGemini:
		endings = []string{"/models", "/v1beta", "/v1"}
	case protocolOllama:
		endings = append(endings, "/v1")
	}
	path := strings.TrimRight(u.EscapedPath(), "/")
	for _, ending := range endings {
		path = strings.TrimSuffix(path, ending)
	}
	return u.Scheme + "://" + u.Host + path
}
