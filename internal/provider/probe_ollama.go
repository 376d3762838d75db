package provider

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
)

type ollamaList struct {
	Models []struct {
		Name       string `json:"name"`
		RemoteHost string `json:"remote_host"`
		Window     int    `json:"context_length"`
	} `json:"models"`
}

func probeOllama(ctx context.Context, t target) LocalServer {
	var pulled, running ollamaList
	if !t.fetch(ctx, "/api/tags", nil, &pulled) || pulled.Models == nil {
		return LocalServer{}
	}
	t.fetch(ctx, "/api/ps", nil, &running)
	t.service, _ = Find("ollama")
	t.operator = t.service
	t.BaseURL = serverRoot(t.BaseURL)
	s := LocalServer{Kind: kindOllama, target: t}
	for _, m := range pulled.Models {
		if m.RemoteHost == "" && !strings.Contains(m.Name, "embed") {
			window, loaded := running.window(m.Name)
			s.models = append(s.models, localModel{m.Name, loaded, facts{window: window}})
		}
	}
	sortLoadedFirst(s.models)
	return s
}

func (l ollamaList) window(name string) (window int, loaded bool) {
	for _, m := range l.Models {
		if sameModel(m.Name, name) {
			return m.Window, true
		}
	}
	return 0, false
}

type ollamaShow struct {
	Capabilities []string       `json:"capabilities"`
	RemoteHost   string         `json:"remote_host"`
	Info         map[string]any `json:"model_info"`
}

// can reports whether the model has a capability. An older server lists none, and its
// models are assumed to have all.
func (s ollamaShow) can(capability string) bool {
	return s.Capabilities == nil || slices.Contains(s.Capabilities, capability)
}

func (t target) show(ctx context.Context, name string) (s ollamaShow) {
	t.fetch(ctx, "/api/show", map[string]string{"model": name}, &s)
	return s
}

// describeOllama picks a model if t names none, and chooses the window to ask for. If t
// names a model and the server is down, the first request reports that.
func describeOllama(ctx context.Context, t target, localOnly bool) (target, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.LocalProbe)
	defer cancel()
	if t.Model == "" {
		server := probeOllama(ctx, t)
		if server.Kind == "" {
			return t, fmt.Errorf("no Ollama answers at %s; start it with `ollama serve`", t.BaseURL)
		}
		i := slices.IndexFunc(server.models, func(m localModel) bool { return t.show(ctx, m.name).can("tools") })
		if i < 0 {
			return t, errNoOllamaModel(t.BaseURL)
		}
		t.Model = server.models[i].name
	}
	show := t.show(ctx, t.Model)
	cloud := show.RemoteHost != "" || strings.HasSuffix(t.Model, "-cloud") || strings.HasSuffix(t.Model, ":cloud")
	if cloud && localOnly {
		return t, fmt.Errorf("%s runs in Ollama's cloud, and --local calls no cloud service", t.Model)
	}
	var running ollamaList
	t.fetch(ctx, "/api/ps", nil, &running)
	loaded, _ := running.window(t.Model)
	architecture, _ := show.Info["general.architecture"].(string)
	trained, _ := show.Info[architecture+".context_length"].(float64)

	t.local = !cloud && isPrivateAddress(t.BaseURL)
	t.facts = facts{window: int(trained), noImages: !show.can("vision"), thinks: slices.Contains(show.Capabilities, "thinking")}
	if t.local || trained == 0 {
		t.facts.window = max(loaded, min(cmp.Or(int(trained), limits.OllamaWindow), limits.OllamaWindow))
	}
	if t.local {
		t.facts.prices = catalog.Free()
	}
	return t, nil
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

func errNoOllamaModel(address string) error {
	return fmt.Errorf("%w: Ollama at %s has none that can call tools; get one with `ollama pull`", ErrNoModel, address)
}
