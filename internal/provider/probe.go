package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/catalog"
	"github.com/mentask-go/mentask/internal/provider/wire"
)

// identify learns what kind of server is at an address, and what it has. The
// Kind is empty if there is none.
func identify(ctx context.Context, opts Options, address string) LocalServer {
	if opts.BaseURL == "" {
		// Whatever listens on a guessed port is not shown a key.
		opts.Key, opts.Getenv, opts.Vault, opts.Providers = "", nil, nil, nil
	}
	opts.BaseURL = address
	compat, _ := Find("compat")
	t, err := connect(ctx, opts, compat)
	if err != nil {
		return LocalServer{}
	}
	ctx, cancel := context.WithTimeout(ctx, limits.LocalProbe)
	defer cancel()

	// llama-server goes first because it imitates some of Ollama's endpoints.
	for _, probe := range []func(context.Context, target) LocalServer{probeLlama, probeOllama, probeLMStudio, probeOther} {
		s := probe(ctx, t)
		if s.Kind == "" {
			continue
		}
		slices.SortStableFunc(s.models, func(a, b localModel) int { return count(b.loaded) - count(a.loaded) })
		if s.BaseURL = s.target.BaseURL; len(s.models) > 0 {
			s.Model = s.target.service.Name + ":" + s.models[0].name
		}
		return s
	}
	return LocalServer{}
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}

// ask reports whether the server answered at path, which starts from its root.
func (t target) ask(ctx context.Context, path string, body, answer any) bool {
	return t.HTTP.Fetch(ctx, rootOf(t.BaseURL)+path, wire.Bearer(t.Key), body, answer) == nil
}

// modelList is the answer at /models, with the fields that servers add to it.
type modelList struct {
	Data []struct {
		ID string `json:"id"`
		// Type, State and Loaded are LM Studio's.
		Type   string `json:"type"`
		State  string `json:"state"`
		Loaded int    `json:"loaded_context_length"`
		// MaxLength is vLLM's, and is what it really has loaded.
		MaxLength int `json:"max_model_len"`
	} `json:"data"`
}

func probeLlama(ctx context.Context, t target) LocalServer {
	var props struct {
		Settings *struct {
			Window int `json:"n_ctx"`
		} `json:"default_generation_settings"`
		Modalities struct{ Vision bool }
	}
	if !t.ask(ctx, "/props", nil, &props) || props.Settings == nil {
		return LocalServer{}
	}
	t.BaseURL = rootOf(t.BaseURL) + "/v1"
	s := probeOther(ctx, t)
	s.Kind, s.target = "llama-server", t
	if len(s.models) == 0 {
		s.models = []localModel{{name: "default"}}
	}
	for i := range s.models {
		s.models[i].loaded, s.models[i].facts = true, facts{window: props.Settings.Window, blind: !props.Modalities.Vision}
	}
	return s
}

func probeLMStudio(ctx context.Context, t target) LocalServer {
	var list modelList
	if !t.ask(ctx, "/api/v0/models", nil, &list) || list.Data == nil {
		return LocalServer{}
	}
	t.BaseURL = rootOf(t.BaseURL) + "/v1"
	s := LocalServer{Kind: "LM Studio", target: t}
	for _, m := range list.Data {
		if m.Type != "embeddings" {
			s.models = append(s.models, localModel{m.ID, m.State == "loaded", facts{window: m.Loaded, blind: m.Type == "llm"}})
		}
	}
	return s
}

func probeOther(ctx context.Context, t target) LocalServer {
	for _, base := range slices.Compact([]string{t.BaseURL, rootOf(t.BaseURL) + "/v1"}) {
		var list modelList
		if t.HTTP.Fetch(ctx, base+"/models", wire.Bearer(t.Key), nil, &list) != nil || list.Data == nil {
			continue
		}
		t.BaseURL = base
		s := LocalServer{Kind: "server", target: t}
		for _, m := range list.Data {
			s.models = append(s.models, localModel{name: m.ID, facts: facts{window: m.MaxLength}})
		}
		return s
	}
	return LocalServer{}
}

type ollamaList struct {
	Models []struct {
		Name       string `json:"name"`
		RemoteHost string `json:"remote_host"`
		Window     int    `json:"context_length"`
	} `json:"models"`
}

func probeOllama(ctx context.Context, t target) LocalServer {
	var pulled, running ollamaList
	if !t.ask(ctx, "/api/tags", nil, &pulled) || pulled.Models == nil {
		return LocalServer{}
	}
	t.ask(ctx, "/api/ps", nil, &running)
	t.service, _ = Find("ollama")
	t.operator = t.service
	t.BaseURL = rootOf(t.BaseURL)
	s := LocalServer{Kind: "Ollama", target: t}
	for _, m := range pulled.Models {
		if m.RemoteHost == "" && !strings.Contains(m.Name, "embed") {
			window, loaded := running.window(m.Name)
			s.models = append(s.models, localModel{m.Name, loaded, facts{window: window}})
		}
	}
	slices.SortStableFunc(s.models, func(a, b localModel) int { return count(b.loaded) - count(a.loaded) })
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

// can takes an older server, which lists nothing, to allow everything.
func (s ollamaShow) can(capability string) bool {
	return s.Capabilities == nil || slices.Contains(s.Capabilities, capability)
}

func (t target) show(ctx context.Context, name string) (s ollamaShow) {
	t.ask(ctx, "/api/show", map[string]string{"model": name}, &s)
	return s
}

// describeOllama picks a model if t names none, and settles the window to ask
// for. A server that is down is left for the first request to report.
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
		return t, fmt.Errorf("%s %w", t.Model, errCloudModel)
	}
	var running ollamaList
	t.ask(ctx, "/api/ps", nil, &running)
	loaded, _ := running.window(t.Model)
	architecture, _ := show.Info["general.architecture"].(string)
	trained, _ := show.Info[architecture+".context_length"].(float64)

	t.local = !cloud && isNearby(t.BaseURL)
	t.facts = facts{window: int(trained), blind: !show.can("vision"), thinks: slices.Contains(show.Capabilities, "thinking")}
	if t.local || trained == 0 {
		t.facts.window = max(loaded, min(cmp.Or(int(trained), limits.OllamaWindow), limits.OllamaWindow))
	}
	if t.local {
		t.facts.prices = catalog.Free()
	}
	return t, nil
}
