package provider

import (
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/mentask-go/mentask/internal/sys/vault"
)

// Options says which model to open. Every field may be left out.
type Options struct {
	// Model is "provider:name", or a provider alone for its default model.
	// When it is empty, the first provider that has a key is taken.
	Model string
	// BaseURL replaces the provider's own address.
	BaseURL string
	// Local finds a server on this machine and calls no cloud service. A Model at a
	// cloud service is ignored.
	Local bool
	// Window replaces the context size.
	Window int
	// Providers holds the user's settings, by provider name.
	Providers map[string]Settings
	// Models corrects or extends the table of windows and prices. A key is
	// "provider:name", or a name alone.
	Models map[string]Override
	// FirstToken and Idle replace the timeouts for the start of a reply and for
	// silence within one.
	FirstToken, Idle time.Duration

	// Key is used in place of any other key.
	Key string
	// OwnKeyOnly ignores MENTASK_API_KEY, for when that was set for another provider.
	OwnKeyOnly bool
	// Getenv is asked for the variables that hold keys and addresses.
	Getenv func(name string) string
	// Environ is the environment of a key command.
	Environ []string
	// DataDir keeps the updated catalogue and what was learned of servers. If it
	// is empty, nothing is kept.
	DataDir string
	// Vault is asked for a key that no variable holds.
	Vault *vault.Store
	// Scrubber is told the key in use and the stored ones, and cleans errors and the debug log.
	Scrubber *vault.Scrubber

	// Debug gets each request and each event of its answer.
	Debug io.Writer
	// Capture is a folder that gets the body of each request, scrubbed.
	Capture string
	// Warn is told, once each, of what was guessed or adapted, of tools that cannot
	// be declared, and of a server that seems to drop part of the prompt.
	Warn func(text string)

	// ports replaces the addresses where local servers are looked for, in tests.
	ports []string
}

// Settings are the user's settings for one provider. Environment variables override the
// key.
type Settings struct {
	BaseURL, APIKey string
	// KeyCommand prints the key.
	KeyCommand string
	// Protocol is "chat", "responses", "anthropic" or "gemini". If it is empty, a
	// built-in provider keeps its own, and any other speaks "chat".
	Protocol string
	// Headers go with every request.
	Headers map[string]string
	// Err is a fault in these settings, which matters only if they are used.
	Err error
}

func (o Options) override(id string) Override {
	if override, ok := o.Models[id]; ok {
		return override
	}
	_, name, _ := strings.Cut(id, ":")
	return o.Models[name]
}

func (o Options) getenv(name string) string {
	if o.Getenv == nil || o.OwnKeyOnly && name == anyKeyVariable {
		return ""
	}
	return strings.TrimSpace(o.Getenv(name))
}

func (o Options) parseModel(model string) (service Service, name string, err error) {
	if model = strings.TrimSpace(model); model == "" {
		return Service{}, "", nil
	}
	prefix, name, _ := strings.Cut(model, ":")
	if service, err = o.Find(prefix); err != nil {
		return Service{}, "", fmt.Errorf("a model is written PROVIDER:NAME, and in %q %w", model, err)
	}
	return service, strings.TrimSpace(name), nil
}
