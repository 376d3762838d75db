// Package content turns what an MCP server answers into what a model reads.
package content

import (
	"fmt"
	"math"
	"net/http"
	"strconv"
	"strings"
	"unicode/utf8"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/sys/picture"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
	"github.com/mentask-go/mentask/tools"
)

// Builder gathers content. What a model cannot take is replaced by a line that names
// it.
type Builder struct {
	parts  []string
	images []llm.Image
}

// Result converts the answer to a call.
func Result(res *sdk.CallToolResult) tools.Result {
	var b Builder
	for _, c := range res.Content {
		b.Add(c)
	}
	b.addStructured(res.StructuredContent)
	out := b.Result()
	if out.IsError = res.IsError; out.IsError && out.Content == "" {
		out.Content = "the tool failed and gave no reason"
	}
	return out
}

// Result is all that was added.
func (b *Builder) Result() tools.Result {
	return tools.Result{Content: strings.Join(b.parts, "\n"), Images: b.images}
}

// Add appends one block.
func (b *Builder) Add(c sdk.Content) {
	switch c := c.(type) {
	case *sdk.TextContent:
		b.parts = append(b.parts, c.Text)
	case *sdk.ImageContent:
		b.addData("image", c.MIMEType, c.Data)
	case *sdk.AudioContent:
		b.addData("audio", c.MIMEType, c.Data)
	case *sdk.ResourceLink:
		b.Addf("[resource %s]", Describe(c.URI, c.Name, c.Description))
	case *sdk.EmbeddedResource:
		b.AddResource(c.Resource)
	}
}

// Addf appends a line of our own.
func (b *Builder) Addf(format string, args ...any) {
	b.parts = append(b.parts, fmt.Sprintf(format, args...))
}

// AddResource appends the contents of a resource.
func (b *Builder) AddResource(r *sdk.ResourceContents) {
	switch {
	case r == nil:
	case len(r.Blob) == 0:
		b.Addf("[resource %s]\n%s", r.URI, r.Text)
	case utf8.Valid(r.Blob) && strings.HasPrefix(http.DetectContentType(r.Blob), "text/"):
		b.Addf("[resource %s]\n%s", r.URI, r.Blob)
	default:
		b.addData("resource "+r.URI, r.MIMEType, r.Blob)
	}
}

// Describe is one line about a resource.
func Describe(uri, name, description string) string {
	return strings.Join(strings.Fields(uri+" "+strings.Trim(name+": "+description, ": ")), " ")
}

// addData detects the type from the bytes and ignores the stated one, because one
// mislabelled image in the history makes a service refuse every later request.
func (b *Builder) addData(what, stated string, data []byte) {
	if kind := http.DetectContentType(data); picture.Supported(kind) && len(data) <= limits.MCPImageBytes {
		b.images = append(b.images, llm.Image{MediaType: kind, Data: data})
		b.Addf("[%s: %s, %d bytes]", what, kind, len(data))
		return
	}
	b.Addf("[%s: %s, %d bytes, left out because a model cannot take it]", what, stated, len(data))
}

// addStructured appends the structured result unless the text already says it
// all, as it mostly does.
func (b *Builder) addStructured(value any) {
	text := b.Result().Content
	if value == nil || len(text) >= limits.ResultBytes {
		return
	}
	repeated := func(leaf any) bool {
		if n, ok := leaf.(float64); ok {
			return !exact(n) || strings.Contains(text, strconv.FormatFloat(n, 'f', -1, 64))
		}
		return strings.Contains(text, fmt.Sprint(leaf)) || strings.Contains(text, encode(leaf))
	}
	if text != "" && every(value, repeated) {
		return
	}
	b.parts = append(b.parts, encode(value))
	if !every(value, exact) {
		b.Addf("[numbers above 2^53 may have been rounded]")
	}
}

// exact reports whether a value has survived the SDK's decoding to float64.
func exact(leaf any) bool {
	n, _ := leaf.(float64)
	return math.Abs(n) < 1<<53
}

// every reports whether all the scalars of a JSON value pass a test.
func every(value any, test func(any) bool) bool {
	switch v := value.(type) {
	case map[string]any:
		for _, item := range v {
			if !every(item, test) {
				return false
			}
		}
	case []any:
		for _, item := range v {
			if !every(item, test) {
				return false
			}
		}
	default:
		return v == nil || test(v)
	}
	return true
}

func encode(value any) string {
	data, _ := textfile.EncodeJSON(value) // it was decoded from JSON
	return string(data)
}
