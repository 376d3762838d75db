package interpret

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/mentask-go/mentask/forge/internal/stdlib/host"
)

// hostFunction returns a function of package host that reaches this program's agent.
func (p *Program) hostFunction(name string) any {
	switch name {
	case "Get":
		return func(ctx context.Context, key string) (string, error) {
			return p.hostCall(ctx, "host.Get", []string{key})
		}
	case "Put":
		return func(ctx context.Context, key, value string) error {
			if !utf8.ValidString(key) || !utf8.ValidString(value) {
				return host.Put(ctx, key, value) // for its error
			}
			_, err := p.hostCall(ctx, "host.Put", []string{key, value})
			return err
		}
	case "Attach":
		return func(ctx context.Context, name string, data []byte) error {
			_, err := p.hostCall(ctx, "host.Attach", []any{name, data})
			return err
		}
	case "Ask":
		return func(ctx context.Context, prompt string) (string, error) {
			return p.hostCall(ctx, "host.Ask", []string{prompt})
		}
	}
	return p.hostCall
}

func (p *Program) hostCall(ctx context.Context, name string, args any) (string, error) {
	data, err := json.Marshal(args)
	if err != nil {
		return "", fmt.Errorf("host.Call %s: %w", name, err)
	}
	if p.options.Call == nil {
		return "", errors.New("host.Call: no agent is attached")
	}
	return p.options.Call(ctx, name, data)
}
