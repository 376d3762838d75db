package provider

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mentask-go/mentask/internal/provider/catalog"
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
		addresses = []string{addressOf(opts, ollama, credential{}), "http://127.0.0.1:8080/v1", "http://127.0.0.1:1234/v1"}
	}
	return slices.DeleteFunc(slices.Clone(addresses), func(a string) bool { return !isNearby(a) })
}

// chooseLocal finds the model for --local. service and name may narrow it.
func chooseLocal(ctx context.Context, opts Options, service Service, name string) (target, error) {
	if service.Name != "" && !service.Local {
		// The usual model is being set aside, and its key and address with it.
		service, name, opts.Key = Service{}, "", ""
		if !isNearby(opts.BaseURL) {
			opts.BaseURL = ""
		}
	}
	if service.protocol == protocolChat {
		opts.BaseURL = addressOf(opts, service, credential{})
	}
	if opts.BaseURL != "" {
		address, err := parseAddress(opts.BaseURL)
		if err != nil {
			return target{}, err
		}
		if !isNearby(opts.BaseURL) {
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
		return namedLocal(ctx, opts, service, name, servers)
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

// namedLocal takes the user's word for a model that the server does not list.
// llama-server, for one, answers to any name.
func namedLocal(ctx context.Context, opts Options, service Service, name string, servers []LocalServer) (target, error) {
	t, err := connect(ctx, opts, service)
	if err != nil {
		return target{}, err
	}
	m := localModel{name: name}
	if len(servers) > 0 && servers[0].Kind == "Ollama" {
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
	case servers[0].Kind == "Ollama":
		return errNoOllamaModel(servers[0].BaseURL)
	}
	return fmt.Errorf("%w: %s at %s has none; load one that can call tools", ErrNoModel, servers[0].Kind, servers[0].BaseURL)
}

// ollamaHost reads OLLAMA_HOST, which may lack its scheme, its host or its port.
func ollamaHost(opts Options) string {
	value := opts.getenv("OLLAMA_HOST")
	if value == "" {
		return ""
	}
	bare := !strings.Contains(value, "://")
	if bare {
		value = "http://" + value
	}
	u, err := url.Parse(value)
	if err != nil {
		return value // parseAddress says what is wrong with it
	}
	host, port := u.Hostname(), u.Port()
	if host == "" || host == "0.0.0.0" || host == "::" {
		host = "127.0.0.1"
	}
	if bare || port != "" {
		u.Host = net.JoinHostPort(host, cmp.Or(port, "11434"))
	}
	return u.String()
}

// isNearby reports whether an address is this machine or a private network's,
// going by its spelling alone.
func isNearby(address string) bool {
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

func rootOf(baseURL string) string { return strings.TrimSuffix(baseURL, "/v1") }

func sameModel(a, b string) bool {
	return strings.EqualFold(strings.TrimSuffix(a, ":latest"), strings.TrimSuffix(b, ":latest"))
}

var errCloudModel = errors.New("runs in Ollama's cloud, and --local calls no cloud service")

func errNoOllamaModel(address string) error {
	return fmt.Errorf("%w: Ollama at %s has none that can call tools; get one with `ollama pull`", ErrNoModel, address)
}
