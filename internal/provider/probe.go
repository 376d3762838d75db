package provider

import (
	"context"
	"slices"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/wire"
)

// identify learns what kind of server is at an address, and what it has. The
// Kind is empty if there is none.
func identify(ctx context.Context, opts Options, address string) LocalServer {
	if opts.BaseURL == "" {
		// Whatever listens on a guessed port must not be sent a key.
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
		sortLoadedFirst(s.models)
		if s.BaseURL = s.target.BaseURL; len(s.models) > 0 {
			s.Model = s.target.service.Name + ":" + s.models[0].name
		}
		return s
	}
	return LocalServer{}
}

func sortLoadedFirst(models []localModel) {
	rank := map[bool]int{true: 0, false: 1}
	slices.SortStableFunc(models, func(a, b localModel) int { return rank[a.loaded] - rank[b.loaded] })
}

// fetch decodes the JSON at path, which is relative to the server's root, and reports
// whether that succeeded.
func (t target) fetch(ctx context.Context, path string, body, answer any) bool {
	return t.HTTP.Fetch(ctx, serverRoot(t.BaseURL)+path, wire.Bearer(t.Key), body, answer) == nil
}

// modelList is the answer at /models, with the fields that servers add to it.
type modelList struct {
	Data []struct {
		ID string `json:"id"`
		// Type, State and Loaded are LM Studio's.
		Type   string `json:"type"`
		State  string `json:"state"`
		Loaded int    `json:"loaded_context_length"`
		// MaxLength is the window that vLLM has loaded the model with.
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
	if !t.fetch(ctx, "/props", nil, &props) || props.Settings == nil {
		return LocalServer{}
	}
	t.BaseURL = serverRoot(t.BaseURL) + "/v1"
	s := probeOther(ctx, t)
	s.Kind, s.target = kindLlama, t
	if len(s.models) == 0 {
		s.models = []localModel{{name: "default"}}
	}
	for i := range s.models {
		s.models[i].loaded, s.models[i].facts = true, facts{window: props.Settings.Window, noImages: !props.Modalities.Vision}
	}
	return s
}

func probeLMStudio(ctx context.Context, t target) LocalServer {
	var list modelList
	if !t.fetch(ctx, "/api/v0/models", nil, &list) || list.Data == nil {
		return LocalServer{}
	}
	t.BaseURL = serverRoot(t.BaseURL) + "/v1"
	s := LocalServer{Kind: kindLMStudio, target: t}
	for _, m := range list.Data {
		if m.Type != "embeddings" {
			s.models = append(s.models, localModel{m.ID, m.State == "loaded", facts{window: m.Loaded, noImages: m.Type == "llm"}})
		}
	}
	return s
}

func probeOther(ctx context.Context, t target) LocalServer {
	for _, base := range slices.Compact([]string{t.BaseURL, serverRoot(t.BaseURL) + "/v1"}) {
		var list modelList
		if t.HTTP.Fetch(ctx, base+"/models", wire.Bearer(t.Key), nil, &list) != nil || list.Data == nil {
			continue
		}
		t.BaseURL = base
		s := LocalServer{Kind: kindOther, target: t}
		for _, m := range list.Data {
			s.models = append(s.models, localModel{name: m.ID, facts: facts{window: m.MaxLength}})
		}
		return s
	}
	return LocalServer{}
}
