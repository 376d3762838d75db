package acp

import (
	"context"
	"errors"
	"fmt"

	sdk "github.com/coder/acp-go-sdk"

	"github.com/mentask-go/mentask/internal/app"
	"github.com/mentask-go/mentask/internal/config"
	"github.com/mentask-go/mentask/internal/provider"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/trust"
)

// The ways to authenticate.
const (
	// inTerminal has the editor run `mentask acp --login`.
	inTerminal = "login"
	// existingKey only checks for a key that the user has set up by other means.
	existingKey = "key"
)

func authMethods(editor sdk.ClientCapabilities) (methods []sdk.AuthMethod) {
	if editor.Auth.Terminal {
		methods = append(methods, sdk.AuthMethod{Terminal: &sdk.AuthMethodTerminalInline{
			Type: "terminal", Id: inTerminal, Name: "Enter an API key", Args: []string{"--login"},
			Description: new("Choose a provider and store its key"),
		}})
	}
	return append(methods, sdk.AuthMethod{Agent: &sdk.AuthMethodAgent{
		Id: existingKey, Name: "Use a key that is set up",
		Description: new("First run `mentask auth login PROVIDER` in a terminal, or give the editor a variable such as ANTHROPIC_API_KEY"),
	}})
}

// Authenticate succeeds once a model can be opened.
func (s *service) Authenticate(ctx context.Context, req sdk.AuthenticateRequest) (res sdk.AuthenticateResponse, err error) {
	if req.MethodId != existingKey && req.MethodId != inTerminal {
		return res, rpcError(invalidParams, fmt.Errorf("there is no way to authenticate named %q", req.MethodId))
	}
	dirs := s.opts.Dirs
	// No workspace is named yet, so only the user's own settings count.
	cfg, err := config.Load(config.Options{Dirs: dirs, Flags: s.opts.Flags, Environ: s.opts.Environ, Trust: trust.NewStore("", dirs.Workspace, false)})
	if err != nil {
		return res, rpcError(internalError, err)
	}
	if _, ok := app.PluginModel(cfg, ""); ok {
		return res, nil // it needs no key of ours
	}
	opts, err := app.ProviderOptions(cfg, "")
	if err == nil {
		_, err = provider.Open(ctx, opts)
	}
	if err != nil {
		return res, rpcError(codeFor(err), err)
	}
	return res, nil
}

// codeFor returns authRequired for a missing or refused key, so that the editor offers
// the ways to authenticate, and otherwise internalError.
func codeFor(err error) int {
	refusal, ok := errors.AsType[*llm.Error](err)
	if ok && refusal.BadKey || errors.Is(err, provider.ErrNoModel) || errors.Is(err, provider.ErrNoKey) {
		return authRequired
	}
	return internalError
}
