package mcp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/policy/mcpnames"
	"github.com/mentask-go/mentask/mcp/internal/link"
	"github.com/mentask-go/mentask/tools"
	"github.com/mentask-go/mentask/trust"
)

// offer is what a server lists, in the form in which mentask uses it.
type offer struct {
	tools        []tools.Tool
	prompts      []Prompt
	skipped      []string
	instructions string
}

func (p *peer) list(ctx context.Context, l *link.Link) (offer, error) {
	o := offer{instructions: strings.TrimSpace(l.InitializeResult().Instructions)}
	if len(o.instructions) > limits.MCPTextBytes {
		o.instructions = strings.ToValidUTF8(o.instructions[:limits.MCPTextBytes], "") + "…"
		o.skipped = append(o.skipped, fmt.Sprintf("its instructions after the first %d bytes", limits.MCPTextBytes))
	}
	has := cmp.Or(l.InitializeResult().Capabilities, &sdk.ServerCapabilities{})
	// Some servers have tools without saying so, so all are asked.
	listed, err := collect(l.Tools(ctx, nil))
	if err != nil && (has.Tools != nil || ctx.Err() != nil || errors.Is(err, link.ErrLogin)) {
		return o, fmt.Errorf("listing its tools: %w", cmp.Or(context.Cause(ctx), link.HideURL(err)))
	}
	p.offerTools(&o, listed, has.Resources != nil)
	if has.Prompts != nil {
		prompts, err := collect(l.Prompts(ctx, nil))
		if err != nil {
			o.skipped = append(o.skipped, fmt.Sprintf("its prompts: %v", link.HideURL(err)))
		}
		for _, prompt := range prompts {
			o.prompts = append(o.prompts, describePrompt(prompt))
		}
	}
	return o, nil
}

// collect reads all pages of a list.
func collect[T any](list iter.Seq2[*T, error]) ([]*T, error) {
	var all []*T
	for item, err := range list {
		switch {
		case err != nil:
			return all, err
		case len(all) == limits.MCPListItems:
			return all, fmt.Errorf("the list has more than %d entries", limits.MCPListItems)
		case item != nil:
			all = append(all, item)
		}
	}
	return all, nil
}

func (p *peer) offerTools(o *offer, listed []*sdk.Tool, hasResources bool) {
	var originals []string
	for _, t := range listed {
		originals = append(originals, t.Name)
	}
	reader := "read_resource"
	for slices.Contains(originals, reader) {
		reader += "_"
	}
	full, seen := mcpnames.Tools(p.prefix, append(originals, reader)), map[string]bool{}
	for _, t := range listed {
		if seen[t.Name] || !p.includes(t.Name) {
			continue
		}
		seen[t.Name] = true
		schema, err := objectSchema(t.InputSchema)
		if t.Name == "" {
			err = errors.New("it has no name")
		}
		if err != nil {
			o.skipped = append(o.skipped, fmt.Sprintf("the tool %q: %v", t.Name, err))
			continue
		}
		o.tools = append(o.tools, p.asMCPTool(tools.Tool{
			Name: full[t.Name], Description: cmp.Or(t.Description, t.Title), Schema: schema, Run: p.runner(t.Name),
		}))
	}
	if hasResources && p.includes(reader) {
		description := fmt.Sprintf("Read a resource of the MCP server %s. With no uri, list them.", p.Name)
		o.tools = append(o.tools, p.asMCPTool(tools.New(full[reader], description, nil, p.readResource)))
	}
}

func (p *peer) includes(tool string) bool {
	return !slices.Contains(p.Exclude, tool) && (len(p.Include) == 0 || slices.Contains(p.Include, tool))
}

// asMCPTool puts t in the MCP layer and marks every call of it as risky, whatever hints
// the server gives.
func (p *peer) asMCPTool(t tools.Tool) tools.Tool {
	t.Layer = tools.MCP
	t.Access = func(context.Context, *tools.Call) (trust.Access, error) {
		// A server that may not run is not worth a question to the user.
		return trust.Access{Risky: "calls the MCP server " + p.Name}, p.verify()
	}
	return t
}

// objectSchema returns a tool's input schema with the type "object", which a server may
// have left out.
func objectSchema(value any) (json.RawMessage, error) {
	schema, ok := value.(map[string]any)
	switch {
	case value == nil:
		return json.RawMessage(`{"type":"object"}`), nil
	case !ok:
		return nil, errors.New("its input schema is not a JSON object")
	}
	types, _ := schema["type"].([]any)
	if kind := schema["type"]; kind != nil && kind != "object" && !slices.Contains(types, "object") {
		return nil, fmt.Errorf("its arguments have the type %v, and not object", kind)
	}
	schema = maps.Clone(schema) // the SDK keeps the original
	schema["type"] = "object"
	return json.Marshal(schema)
}
