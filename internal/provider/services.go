package provider

import (
	"errors"
	"fmt"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/vault"
)

// ErrNoModel is wrapped by the error that says how to set up a model.
var ErrNoModel = errors.New("no model is configured")

// anyKeyVariable holds the key for whichever provider is chosen.
const anyKeyVariable = "MENTASK_API_KEY"

// Service is a provider.
type Service struct {
	Name string
	// KeyVariables are read in order.
	KeyVariables []string
	// DefaultModel is a name without the provider; "" if the server decides.
	DefaultModel string
	BaseURL      string
	// Local reports that the user runs the server, and that a key is optional.
	Local bool
}

// Services lists the providers, in the order in which they are tried for a key.
func Services() []Service {
	return []Service{
		{"openai", []string{"OPENAI_API_KEY"}, "gpt-6.1-sol", "https://api.openai.com/v1", false},
		{"gemini", []string{"GEMINI_API_KEY", "GOOGLE_API_KEY"}, "gemini-3.8-flash", "https://generativelanguage.googleapis.com", false},
		{"deepseek", []string{"DEEPSEEK_API_KEY"}, "deepseek-flash", "https://api.deepseek.com", false},
		{"anthropic", []string{"ANTHROPIC_API_KEY"}, "claude-opus-5-5", "https://api.anthropic.com", false},
		{"openrouter", []string{"OPENROUTER_API_KEY"}, "anthropic/claude-sonnet-5.5", "https://openrouter.ai/api/v1", false},
		{"ollama", []string{"OLLAMA_API_KEY"}, "", "http://127.0.0.1:11434", true},
		{"compat", []string{anyKeyVariable}, "", "", true},
	}
}

// Find returns the provider with a name, in any letter case.
func Find(name string) (Service, error) {
	var names []string
	for _, s := range Services() {
		if strings.EqualFold(s.Name, strings.TrimSpace(name)) {
			return s, nil
		}
		names = append(names, s.Name)
	}
	return Service{}, fmt.Errorf("%q is not a provider; use one of %s", name, strings.Join(names, ", "))
}

// KeySource says where a provider's own key is: a variable's name, "config",
// "keyring", "file", or "" if it has none. It does not read the keyring.
func KeySource(opts Options, s Service) (string, error) {
	if name := firstSet(opts, s.KeyVariables); name != "" {
		return name, nil
	}
	if opts.Providers[s.Name].APIKey != "" {
		return "config", nil
	}
	stored, err := opts.Vault.List()
	return string(stored[s.Name]), err
}

func firstSet(opts Options, variables []string) string {
	for _, name := range variables {
		if opts.getenv(name) != "" {
			return name
		}
	}
	return ""
}

// firstWithKey prefers a variable to a stored key, as everywhere else.
func firstWithKey(opts Options) (Service, error) {
	var variables []string
	for _, s := range Services() {
		if s.Local {
			continue
		}
		if firstSet(opts, s.KeyVariables) != "" {
			return s, nil
		}
		variables = append(variables, s.KeyVariables[0])
	}
	stored, err := opts.Vault.List()
	if err != nil {
		return Service{}, err
	}
	for _, s := range Services() {
		if !s.Local && (opts.Providers[s.Name].APIKey != "" || stored[s.Name] != "") {
			return s, nil
		}
	}
	return Service{}, fmt.Errorf(`%w. Do one of these:
  set %s
  store a key:        mentask auth login PROVIDER
  use a local model:  mentask --local  (Ollama, llama-server or LM Studio)
  use another server: mentask --model compat:NAME --base-url URL`, ErrNoModel, strings.Join(variables, ", "))
}

func findKey(opts Options, s Service) (key, source string, err error) {
	switch variable := firstSet(opts, append([]string{anyKeyVariable}, s.KeyVariables...)); {
	case opts.Key != "":
		key, source = opts.Key, "the key given"
	case variable != "":
		key, source = opts.getenv(variable), "the key in "+variable
	case opts.Providers[s.Name].APIKey != "":
		key, source = opts.Providers[s.Name].APIKey, "api_key in [providers."+s.Name+"]"
	default:
		if key, err = opts.Vault.Get(s.Name); key == "" {
			return "", "", err
		}
		source = "the stored key"
	}
	if key, err = vault.CleanKey(key); err != nil {
		return "", "", fmt.Errorf("%s cannot be used: %w", source, err)
	}
	opts.Scrubber.Add(key)
	return key, source, nil
}
