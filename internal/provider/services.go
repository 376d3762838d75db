package provider

import (
	"cmp"
	"fmt"
	"maps"
	"net/url"
	"slices"
	"strings"
)

// The protocols, as the settings name them.
const (
	protocolChat      = "chat"
	protocolResponses = "responses"
	protocolAnthropic = "anthropic"
	protocolGemini    = "gemini"
	protocolOllama    = "ollama"
)

// Service is a provider.
type Service struct {
	Name string
	// KeyVariables are read in order.
	KeyVariables []string
	// DefaultModel is a name without the provider; "" if it has none.
	DefaultModel string
	BaseURL      string
	// Local reports that the user runs the server, and that a key is optional.
	Local bool

	protocol string
	// addressVariables may name a gateway; see serviceAddress.
	addressVariables []string
	pictures         pictureLimits
	// lastResort services are chosen automatically only if no other has a key.
	lastResort bool
	// userDefined is set for a provider that only the settings define.
	userDefined bool
}

// Services lists the built-in providers, in the order in which they are tried for a key.
func Services() []Service {
	chat := func(name, variable, model, address string, pictures pictureLimits) Service {
		return Service{
			Name: name, KeyVariables: []string{variable}, DefaultModel: model, BaseURL: address,
			protocol: protocolChat, pictures: pictures, lastResort: true,
		}
	}
	return []Service{
		{
			Name: "openai", KeyVariables: []string{"OPENAI_API_KEY"}, DefaultModel: "gpt-6.1-sol", BaseURL: "https://api.openai.com/v1",
			protocol: protocolResponses, addressVariables: []string{"OPENAI_BASE_URL", "OPENAI_API_BASE"},
		}, {
			Name: "gemini", KeyVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, DefaultModel: "gemini-3.8-flash",
			BaseURL: "https://generativelanguage.googleapis.com", protocol: protocolGemini,
			addressVariables: []string{"GOOGLE_GEMINI_BASE_URL"}, pictures: pictureLimits{total: 14_000_000},
		}, {
			Name: "deepseek", KeyVariables: []string{"DEEPSEEK_API_KEY"}, DefaultModel: "deepseek-flash", BaseURL: "https://api.deepseek.com",
			protocol: protocolChat,
		}, {
			Name: "anthropic", KeyVariables: []string{"ANTHROPIC_API_KEY"}, DefaultModel: "claude-opus-5-5", BaseURL: "https://api.anthropic.com",
			protocol: protocolAnthropic, addressVariables: []string{"ANTHROPIC_BASE_URL"},
		}, {
			Name: "openrouter", KeyVariables: []string{"OPENROUTER_API_KEY"}, DefaultModel: "anthropic/claude-sonnet-5.5",
			BaseURL: "https://openrouter.ai/api/v1", protocol: protocolChat,
		},
		chat("groq", "GROQ_API_KEY", "openai/gpt-oss-120b", "https://api.groq.com/openai/v1", pictureLimits{each: 3_000_000, count: 5}),
		chat("mistral", "MISTRAL_API_KEY", "mistral-large-latest", "https://api.mistral.ai/v1", pictureLimits{count: 8}),
		chat("xai", "XAI_API_KEY", "grok-4.7", "https://api.x.ai/v1", pictureLimits{}),
		chat("together", "TOGETHER_API_KEY", "moonshotai/Kimi-K3", "https://api.together.xyz/v1", pictureLimits{}),
		chat("fireworks", "FIREWORKS_API_KEY", "accounts/fireworks/models/kimi-k3", "https://api.fireworks.ai/inference/v1", pictureLimits{}),
		chat("cerebras", "CEREBRAS_API_KEY", "gpt-oss-120b", "https://api.cerebras.ai/v1", pictureLimits{}),
		chat("moonshot", "MOONSHOT_API_KEY", "kimi-k3", "https://api.moonshot.ai/v1", pictureLimits{}),
		{
			Name: "azure", KeyVariables: []string{"AZURE_OPENAI_API_KEY", "AZURE_API_KEY"}, protocol: protocolResponses, lastResort: true,
			addressVariables: []string{"AZURE_OPENAI_ENDPOINT", "AZURE_OPENAI_BASE_URL", "AZURE_API_BASE"}, pictures: pictureLimits{count: 50},
		},
		{Name: "ollama", KeyVariables: []string{"OLLAMA_API_KEY"}, BaseURL: "http://127.0.0.1:11434", Local: true, protocol: protocolOllama},
		{Name: "compat", KeyVariables: []string{anyKeyVariable}, Local: true, protocol: protocolChat},
	}
}

// Services lists the built-in providers, and then those that the settings name.
func (o Options) Services() []Service {
	all := Services()
	for _, name := range slices.Sorted(maps.Keys(o.Providers)) {
		settings := o.Providers[name]
		if i := slices.IndexFunc(all, func(s Service) bool { return s.Name == name }); i >= 0 {
			all[i].protocol = cmp.Or(settings.Protocol, all[i].protocol)
			continue
		}
		protocol := cmp.Or(settings.Protocol, protocolChat)
		all = append(all, Service{
			Name: name, KeyVariables: []string{anyKeyVariable}, protocol: protocol, userDefined: true,
			Local: protocol == protocolChat && isPrivateAddress(settings.BaseURL),
		})
	}
	return all
}

// Find returns the built-in provider with a name, in any letter case.
func Find(name string) (Service, error) { return Options{}.Find(name) }

// Find returns the built-in or user-defined provider with a name, in any letter case.
func (o Options) Find(name string) (Service, error) {
	var names []string
	for _, s := range o.Services() {
		if strings.EqualFold(s.Name, strings.TrimSpace(name)) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Service{}, fmt.Errorf("%q is not a provider; use one of %s, or add it under [providers.NAME] in config.toml", name, strings.Join(names, ", "))
}

// operator returns the built-in service at an address that the user configured under
// another provider's name, so that its quirks and prices apply. If there is none, it
// returns s.
func (s Service) operator(address *url.URL) Service {
	if !s.userDefined && s.Name != "compat" {
		return s
	}
	for _, other := range Services() {
		known, _ := url.Parse(other.BaseURL) // they are constants
		if !other.Local && known.Host == address.Host || other.Name == "azure" && strings.HasSuffix(address.Hostname(), ".azure.com") {
			return other
		}
	}
	return s
}
