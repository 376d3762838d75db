package textcall

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// tag is markup that opens a call, and what closes it.
type tag struct{ open, close string }

// tags are those of Hermes and Qwen, Claude, Mistral, Llama, and Qwen Coder.
func tags() []tag {
	return []tag{
		{"<tool_call>", "</tool_call>"},
		{"<function_calls>", "</function_calls>"},
		{"<function_call>", "</function_call>"},
		{"[TOOL_CALLS]", ""},
		{"<|python_tag|>", ""},
		{"<function=", "</function>"},
		{`<invoke name="`, "</invoke>"},
	}
}

func tagAt(text string) (tag, bool) {
	for _, t := range tags() {
		if strings.HasPrefix(text, t.open) {
			return t, true
		}
	}
	return tag{}, false
}

func opensTag(text string) bool {
	_, ok := tagAt(text)
	return ok
}

// parse reads text that is nothing but calls. tagged reports whether they were
// marked up as calls, which bare JSON is not.
func parse(text string, tools []llm.ToolSpec) (calls []llm.Call, tagged bool) {
	tagged = opensTag(text)
	for text != "" {
		var next []llm.Call
		if next, text = parseFirst(text, tools); len(next) == 0 {
			return nil, false
		}
		calls, text = append(calls, next...), strings.TrimSpace(text)
	}
	for i := range calls {
		if c := &calls[i]; c.Problem == "" && schemaOf(tools, c.Name) == nil {
			c.Problem = fmt.Sprintf("Nothing ran: %q is not a declared tool. Call one that is.", c.Name)
		}
	}
	return calls, tagged
}

// parseFirst reads the call, or list of calls, that text starts with.
func parseFirst(text string, tools []llm.ToolSpec) (calls []llm.Call, rest string) {
	if t, ok := tagAt(text); ok {
		return parseTagged(t, text[len(t.open):], tools)
	}
	return parseJSON(text)
}

func parseTagged(t tag, text string, tools []llm.ToolSpec) (calls []llm.Call, rest string) {
	// JSON goes first, since a string in it may hold the closing tag.
	if calls, rest = parseJSON(strings.TrimSpace(text)); len(calls) > 0 {
		return calls, strings.TrimPrefix(strings.TrimSpace(rest), t.close)
	}
	body := text
	if t.close != "" {
		body, rest, _ = strings.Cut(text, t.close)
	}
	body = strings.TrimSpace(body)
	inner, nested := tagAt(body)
	switch {
	case namesTool(t):
		calls = parseElement(body, tools)
	case nested && namesTool(inner):
		calls, _ = parse(body, tools)
	case !strings.HasPrefix(body, "{") && !strings.HasPrefix(body, "["):
		return nil, "" // prose that mentions the tag
	}
	if len(calls) == 0 {
		calls = []llm.Call{malformed(body, tools)}
	}
	return calls, rest
}

// namesTool reports whether the tool's name follows the tag's opening directly.
func namesTool(t tag) bool { return !strings.ContainsAny(t.open, ">]") }

func malformed(body string, tools []llm.ToolSpec) llm.Call {
	call := llm.Call{Name: "unknown", Problem: "Nothing ran: the tool call was malformed. " +
		"Make it again, with the tool's name and its arguments as one valid JSON object."}
	if i := slices.IndexFunc(tools, func(t llm.ToolSpec) bool { return strings.Contains(body, t.Name) }); i >= 0 {
		call.Name = tools[i].Name
	}
	return call
}

type jsonCall struct {
	Name       string          `json:"name"`
	Arguments  json.RawMessage `json:"arguments"`
	Parameters json.RawMessage `json:"parameters"`
	// Description marks a tool's definition, which is no call.
	Description string    `json:"description"`
	Function    *jsonCall `json:"function"`
}

// parseJSON reads one call, or a list of them, from the start of text.
func parseJSON(text string) (calls []llm.Call, rest string) {
	var value json.RawMessage
	dec := json.NewDecoder(strings.NewReader(text))
	if dec.Decode(&value) != nil {
		return nil, ""
	}
	if value[0] != '[' {
		value = slices.Concat([]byte("["), value, []byte("]"))
	}
	var list []jsonCall
	if json.Unmarshal(value, &list) != nil {
		return nil, ""
	}
	for _, c := range list {
		if c.Function != nil {
			c = *c.Function
		}
		if c.Arguments == nil {
			c.Arguments = c.Parameters
		}
		if c.Name == "" || c.Arguments == nil || c.Description != "" {
			return nil, ""
		}
		calls = append(calls, llm.Call{Name: c.Name, Arguments: c.Arguments})
	}
	return calls, text[dec.InputOffset():]
}

// parseElement reads `NAME>` and then JSON or parameter elements.
func parseElement(text string, tools []llm.ToolSpec) []llm.Call {
	name, text, ok := strings.Cut(text, ">")
	if !ok {
		return nil
	}
	call := llm.Call{Name: strings.Trim(name, `" `)}
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") {
		call.Arguments = json.RawMessage(text)
		return []llm.Call{call}
	}
	var schema struct{ Properties map[string]struct{ Type any } }
	_ = json.Unmarshal(schemaOf(tools, call.Name), &schema) // with no types known, values are guessed
	arguments := map[string]any{}
	for ; text != ""; text = strings.TrimSpace(text) {
		var element string
		element, text, ok = strings.Cut(text, "</parameter>")
		element, opened := strings.CutPrefix(element, "<parameter")
		key, value, named := strings.Cut(strings.TrimPrefix(element, " name"), ">")
		if !ok || !opened || !named {
			return nil
		}
		key, value = strings.Trim(key, `=" `), strings.TrimSuffix(strings.TrimPrefix(value, "\n"), "\n")
		arguments[key] = value
		if schema.Properties[key].Type != "string" && json.Valid([]byte(value)) {
			arguments[key] = json.RawMessage(value)
		}
	}
	call.Arguments, _ = textfile.EncodeJSON(arguments) // strings and checked JSON always encode
	return []llm.Call{call}
}

func schemaOf(tools []llm.ToolSpec, name string) json.RawMessage {
	for _, t := range tools {
		if t.Name == name {
			return t.Schema
		}
	}
	return nil
}
