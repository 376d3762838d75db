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

// target is a model with its resolved address and key.
type target struct {
	wire.Endpoint
	service Service
	// operator is the service whose quirks, limits and prices apply. It differs from
	// service when the user points another provider at a built-in one's address.
	operator   Service
	credential credential
	facts      facts
	local      bool
}

// connect resolves a service's address and key. It sends no request.
func connect(ctx context.Context, opts Options, service Service) (t target, err error) {
	settings := opts.Providers[service.Name]
	if settings.Err != nil {
		return t, settings.Err
	}
	if t.credential, err = findKey(ctx, opts, service); err != nil {
		return t, err
	}
	address := serviceAddress(opts, service, t.credential)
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
		t.configureAzure(u, settings)
	}
	t.BaseURL = trimToBaseURL(u, t.service.protocol)
	// A gateway may take its credentials in a header of its own.
	if t.Key == "" && !service.Local && !service.userDefined && len(settings.Headers) == 0 {
		return t, fmt.Errorf("%s %w; set %s, or run `mentask auth login %[1]s`", service.Name, ErrNoKey, service.KeyVariables[0])
	}
	return t, nil
}

func errNoAddress(service Service) error {
	switch {
	case service.userDefined:
		return fmt.Errorf("%s needs the server's address; set base_url under [providers.%[1]s]", service.Name)
	case len(service.addressVariables) > 0:
		return fmt.Errorf("%s needs the server's address; set %s, or base_url under [providers.%[1]s]", service.Name, service.addressVariables[0])
	}
	return fmt.Errorf("%s needs the server's address; add --base-url, such as http://localhost:8080/v1", service.Name)
}

// configureAzure accepts both kinds of address that Azure's portal shows: that of a
// resource, and that of one deployment.
func (t *target) configureAzure(u *url.URL, settings Settings) {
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

// serviceAddress returns the configured or default address of a service. A variable
// such as OPENAI_BASE_URL counts only if the key is from the matching variable,
// OPENAI_API_KEY, or if the service has no default address. A key from elsewhere was
// meant for the service itself, and must not go to a gateway.
func serviceAddress(opts Options, service Service, key credential) string {
	address := opts.BaseURL
	if service.Name == "ollama" {
		address = cmp.Or(address, ollamaHost(opts))
	}
	address = cmp.Or(address, opts.Providers[service.Name].BaseURL)
	if variable := firstSetVariable(opts, service.addressVariables); variable != "" && (service.BaseURL == "" || slices.Contains(service.KeyVariables, key.variable)) {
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

// trimToBaseURL drops the query, and any end of the path that the protocol's adapter
// adds itself.
func trimToBaseURL(u *url.URL, protocol string) string {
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

// choose resolves the model that opts describe.
func choose(ctx context.Context, opts Options) (target, error) {
	service, name, err := opts.parseModel(opts.Model)
	if err != nil {
		return target{}, err
	}
	if opts.Local {
		return chooseLocal(ctx, opts, service, name)
	}
	if service.Name == "" {
		if service, err = firstWithKey(opts); err != nil {
			return target{}, err
		}
	}
	t, err := connect(ctx, opts, service)
	if err != nil {
		return target{}, err
	}
	t.Model = cmp.Or(name, service.DefaultModel)
	if service.protocol == protocolOllama {
		return describeOllama(ctx, t, false)
	}
	if t.Model == "" {
		return target{}, fmt.Errorf("name the model, as in %s:NAME; `mentask models %[1]s` lists them", service.Name)
	}
	if t.operator.Name != "compat" { // at an unknown server, a model's name says nothing of its limits or prices
		t.facts = lookUp(opts.Catalog(), t.operator, t.Model)
	}
	return t, nil
}
