package mcp

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/mcp/internal/content"
	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/tools"
)

func describePrompt(p *sdk.Prompt) Prompt {
	out := Prompt{Name: p.Name, Description: p.Description}
	for _, arg := range p.Arguments {
		if arg == nil {
			continue
		}
		if out.Arguments = append(out.Arguments, arg.Name); arg.Required {
			out.Required = append(out.Required, arg.Name)
		}
	}
	return out
}

// Expand fills in a server's prompt and returns it as a user's message. The
// arguments are as a person types them: in order or as NAME=VALUE, with quotes
// around a value that has spaces, which the last one does not need.
func (c *Client) Expand(ctx context.Context, server, prompt, arguments string) (llm.Message, error) {
	p, err := c.peer(server)
	if err != nil {
		return llm.Message{}, err
	}
	prompts := p.status().Prompts
	at := slices.IndexFunc(prompts, func(offered Prompt) bool { return offered.Name == prompt })
	if at < 0 {
		return llm.Message{}, fmt.Errorf("the MCP server %s offers no prompt named %q", server, prompt)
	}
	values, err := prompts[at].bind(arguments)
	if err != nil {
		return llm.Message{}, err
	}
	res, err := p.request(ctx, func(ctx context.Context, l *link.Link, _ func()) (tools.Result, error) {
		got, err := l.GetPrompt(ctx, &sdk.GetPromptParams{Name: prompt, Arguments: values})
		if err != nil {
			return tools.Result{}, err
		}
		return flatten(got.Messages), nil
	})
	return llm.Message{Role: llm.User, Text: res.Content, Images: res.Images}, err
}

// flatten joins a prompt's messages, and marks where the speaker changes.
func flatten(messages []*sdk.PromptMessage) tools.Result {
	var b content.Builder
	speaker := sdk.Role("user")
	for _, m := range messages {
		if m == nil {
			continue
		}
		if m.Role != speaker {
			speaker = m.Role
			b.Addf("[%s]", speaker)
		}
		b.Add(m.Content)
	}
	return b.Result()
}

func (p Prompt) bind(text string) (map[string]string, error) {
	values, open := map[string]string{}, slices.Clone(p.Arguments)
	for text = strings.TrimSpace(text); text != ""; text = strings.TrimSpace(text) {
		if len(open) == 0 {
			return nil, fmt.Errorf("the prompt %s has no argument left for %q", p.Name, text)
		}
		at := 0
		if name, rest, ok := strings.Cut(text, "="); ok && slices.Contains(open, name) {
			at, text = slices.Index(open, name), rest
		}
		values[open[at]], text = cutValue(text, len(open) == 1)
		open = slices.Delete(open, at, at+1)
	}
	for _, name := range p.Required {
		if slices.Contains(open, name) {
			return nil, fmt.Errorf("the prompt %s needs %s; its arguments are: %s", p.Name, name, strings.Join(p.Arguments, " "))
		}
	}
	return values, nil
}

// cutValue takes a quoted value or a word. The last value is all that is left.
func cutValue(text string, last bool) (value, rest string) {
	if strings.HasPrefix(text, `"`) || strings.HasPrefix(text, "'") {
		if value, rest, closed := strings.Cut(text[1:], text[:1]); closed && (!last || rest == "") {
			return value, rest
		}
	}
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 && !last {
		return text[:end], text[end:]
	}
	return text, ""
}
