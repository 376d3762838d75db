package provider

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/vault"
)

var (
	// ErrNoModel is wrapped by the error that says how to set up a model.
	ErrNoModel = errors.New("no model is configured")
	// ErrNoKey is wrapped by the error for a chosen provider that has no key.
	ErrNoKey = errors.New("needs a key")
)

// anyKeyVariable holds the key for whichever provider is chosen.
const anyKeyVariable = "MENTASK_API_KEY"

// KeySource says where a provider's own key is: a variable's name, "config",
// "command", "keyring", "file", or "" if it has none. It reads no keyring and
// runs no command.
func KeySource(opts Options, s Service) (string, error) {
	switch name := firstSetVariable(opts, s.KeyVariables); {
	case name != "":
		return name, nil
	case opts.Providers[s.Name].APIKey != "":
		return "config", nil
	case opts.Providers[s.Name].KeyCommand != "":
		return "command", nil
	}
	stored, err := opts.Vault.List()
	return string(stored[s.Name]), err
}

func firstSetVariable(opts Options, variables []string) string {
	for _, name := range variables {
		if opts.getenv(name) != "" {
			return name
		}
	}
	return ""
}

// firstWithKey picks the provider to use when none is chosen. One with a key in a
// variable goes before one with a stored key.
func firstWithKey(opts Options) (Service, error) {
	var variables []string
	for _, lastResort := range []bool{false, true} {
		var candidates []Service
		for _, s := range opts.Services() {
			if s.Local || s.userDefined || s.lastResort != lastResort {
				continue
			}
			if firstSetVariable(opts, s.KeyVariables) != "" {
				return s, nil
			}
			candidates, variables = append(candidates, s), append(variables, s.KeyVariables[0])
		}
		for _, s := range candidates {
			if source, err := KeySource(opts, s); source != "" || err != nil {
				return s, err
			}
		}
	}
	return Service{}, fmt.Errorf(`%w. Do one of these:
  set %s
  store a key:        mentask auth login PROVIDER
  use a local model:  mentask --local  (Ollama, llama-server or LM Studio)
  use another server: mentask --model compat:NAME --base-url URL`, ErrNoModel, strings.Join(variables, ", "))
}

// storedKeySource is the source of a key from the keyring or the key file.
const storedKeySource = "the stored key"

// credential is a key, which may be empty, with its origin.
type credential struct {
	key string
	// source says where the key came from, for error messages.
	source string
	// variable is the environment variable that held the key, if any.
	variable string
	// renew runs the key command again. It is nil for a key from another source.
	renew func(context.Context) (credential, error)
}

func findKey(ctx context.Context, opts Options, s Service) (c credential, err error) {
	settings := opts.Providers[s.Name]
	switch variable := firstSetVariable(opts, append([]string{anyKeyVariable}, s.KeyVariables...)); {
	case opts.Key != "":
		c = credential{key: opts.Key, source: "the key given"}
	case variable != "":
		c = credential{key: opts.getenv(variable), source: "the key in " + variable, variable: variable}
	case settings.APIKey != "":
		c = credential{key: settings.APIKey, source: "api_key in [providers." + s.Name + "]"}
	case settings.KeyCommand != "":
		c.source = "api_key_command in [providers." + s.Name + "]"
		c.renew = func(ctx context.Context) (credential, error) { return findKey(ctx, opts, s) }
		if c.key, err = runKeyCommand(ctx, settings.KeyCommand, opts.Environ); err != nil {
			return credential{}, fmt.Errorf("%s failed: %s", c.source, opts.Scrubber.Scrub(err.Error()))
		}
	default:
		if c.key, err = opts.Vault.Get(s.Name); c.key == "" {
			return credential{}, err
		}
		c.source = storedKeySource
	}
	if c.key, err = vault.CleanKey(c.key); err != nil {
		return credential{}, fmt.Errorf("%s cannot be used: %w", c.source, err)
	}
	opts.Scrubber.Add(c.key)
	return c, nil
}

// runKeyCommand returns the first line that a command prints. It runs in the home
// folder, where no file of an untrusted workspace can change what it does, and
// keeps the terminal, so that it can ask for a passphrase.
func runKeyCommand(ctx context.Context, command string, environ []string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, limits.KeyCommand)
	defer cancel()
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
	cmd.Env, cmd.WaitDelay, cmd.Dir = environ, limits.PipeWait, "/"
	if home, err := os.UserHomeDir(); err == nil {
		if _, err := os.Stat(home); err == nil {
			cmd.Dir = home
		}
	}
	out, err := cmd.Output()
	exit, failed := errors.AsType[*exec.ExitError](err)
	switch {
	case errors.Is(ctx.Err(), context.DeadlineExceeded):
		return "", errors.New("it did not finish in time")
	case failed:
		return "", fmt.Errorf("%w: %.*s", err, limits.ErrorBytes, bytes.TrimSpace(exit.Stderr))
	case err != nil && !errors.Is(err, exec.ErrWaitDelay): // a daemon that it started, such as gpg-agent, may hold the pipe
		return "", err
	}
	line, _, _ := bytes.Cut(bytes.TrimSpace(out), []byte("\n"))
	return string(line), nil
}
