package provider

import (
	"context"
	"fmt"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/provider/catalog"
)

// The values of [LocalServer.Kind].
const (
	kindOllama   = "Ollama"
	kindLlama    = "llama-server"
	kindLMStudio = "LM Studio"
	kindOther    = "server"
)

// LocalServer is a model server that was found running.
type LocalServer struct {
	// Kind is "Ollama", "llama-server", "LM Studio" or "server".
	Kind string
	// BaseURL and Model are what [Options] needs to use its best model.
	// Model is empty if it has none.
	BaseURL, Model string

	target target
	models []localModel
}

type localModel struct {
	name   string
	loaded bool
	facts
}

// FindLocal asks the usual ports of this machine for a model server, or only
// opts.BaseURL if that is set. Servers with a model loaded come first.
func FindLocal(ctx context.Context, opts Options) []LocalServer {
	addresses := localAddresses(opts)
	found := make([]LocalServer, len(addresses))
	var wg sync.WaitGroup
	for i, address := range addresses {
		wg.Go(func() { found[i] = identify(ctx, opts, address) })
	}
	wg.Wait()
	found = slices.DeleteFunc(found, func(s LocalServer) bool { return s.Kind == "" })
	slices.SortStableFunc(found, func(a, b LocalServer) int { return b.readiness() - a.readiness() })
	return found
}

// readiness is 2 for a server with a loaded model, 1 for one with any model, and
// otherwise 0.
func (s LocalServer) readiness() int {
	if len(s.models) > 0 && s.models[0].loaded {
		return 2
	}
	return min(len(s.models), 1)
}

func localAddresses(opts Options) []string {
	addresses := opts.ports
	switch {
	case opts.BaseURL != "":
		addresses = []string{opts.BaseURL}
	case addresses == nil:
		ollama, _ := Find("ollama")
		addresses = []string{serviceAddress(opts, ollama, credential{}), "http://127.0.0.1:8080/v1", "http://127.0.0.1:1234/v1"}
	}
	return slices.DeleteFunc(slices.Clone(addresses), func(a string) bool { return !isPrivateAddress(a) })
}

// chooseLocal finds the model for --local. service and name may narrow it.
func chooseLocal(ctx context.Context, opts Options, service Service, name string) (target, error) {
	if service.Name != "" && !service.Local {
		// --local overrides a configured cloud model, so its key and address do not apply.
		service, name, opts.Key = Service{}, "", ""
		if !isPrivateAddress(opts.BaseURL) {
			opts.BaseURL = ""
		}
	}
	if service.protocol == protocolChat {
		opts.BaseURL = serviceAddress(opts, service, credential{})
	}
	if opts.BaseURL != "" {
		address, err := parseAddress(opts.BaseURL)
		if err != nil {
			return target{}, err
		}
		if !isPrivateAddress(opts.BaseURL) {
			return target{}, fmt.Errorf("--local calls no cloud service, and %s is not on this machine or a private network; drop one of the two", address)
		}
	}
	servers := FindLocal(ctx, opts)
	for _, s := range servers {
		i := slices.IndexFunc(s.models, func(m localModel) bool { return name == "" || sameModel(m.name, name) })
		if i >= 0 && (service.Name == "" || service.Name == s.target.service.Name) {
			return s.open(ctx, s.models[i], name)
		}
	}
	if opts.BaseURL != "" && name != "" {
		return unlistedLocal(ctx, opts, service, name, servers)
	}
	return target{}, noLocalModel(opts, name, servers)
}

func (s LocalServer) open(ctx context.Context, m localModel, name string) (target, error) {
	t := s.target
	t.Model, t.facts, t.local = m.name, m.facts, true
	t.facts.prices = catalog.Free()
	if t.service.Name == "ollama" {
		t.Model = name
		return describeOllama(ctx, t, true)
	}
	return t, nil
}

// unlistedLocal uses a model that the user named although the server does not list it.
// llama-server, for one, answers to any name.
func unlistedLocal(ctx context.Context, opts Options, service Service, name string, servers []LocalServer) (target, error) {
	t, err := connect(ctx, opts, service)
	if err != nil {
		return target{}, err
	}
	m := localModel{name: name}
	if len(servers) > 0 && servers[0].Kind == kindOllama {
		t = servers[0].target // only its own protocol can set the window
	} else if len(servers) > 0 && len(servers[0].models) == 1 {
		m.facts = servers[0].models[0].facts
	}
	return LocalServer{target: t}.open(ctx, m, name)
}

func noLocalModel(opts Options, name string, servers []LocalServer) error {
	switch {
	case len(servers) == 0:
		return fmt.Errorf("%w: no local server is ready at %s; start Ollama, llama-server or LM Studio, or give its address with --base-url",
			ErrNoModel, strings.Join(localAddresses(opts), ", "))
	case name != "":
		return fmt.Errorf("no local server has the model %q; `mentask models` lists what they have", name)
	case servers[0].Kind == kindOllama:
		return errNoOllamaModel(servers[0].BaseURL)
	}
	return fmt.Errorf("%w: %s at %s has none; load one that can call tools", ErrNoModel, servers[0].Kind, servers[0].BaseURL)
}

// isPrivateAddress reports whether an address is on this machine or a private network.
// It judges by the text alone, and resolves no name.
func isPrivateAddress(address string) bool {
	u, err := url.Parse(strings.TrimSpace(address))
	if err != nil || u.Hostname() == "" {
		return false
	}
	host := strings.ToLower(u.Hostname())
	if ip, err := netip.ParseAddr(host); err == nil {
		tailnet := netip.PrefixFrom(netip.AddrFrom4([4]byte{100, 64, 0, 0}), 10)
		return ip.IsLoopback() || ip.IsPrivate() || ip.IsUnspecified() || tailnet.Contains(ip)
	}
	dot := strings.LastIndexByte(host, '.')
	return dot < 0 || slices.Contains([]string{".localhost", ".local", ".lan", ".internal"}, host[dot:])
}

func serverRoot(baseURL string) string { return strings.TrimSuffix(baseURL, "/v1") }

func sameModel(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ":latest"), strings.TrimSuffix(b, ":latest"))
}
