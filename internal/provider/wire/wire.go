// Package wire is what the adapters share: one HTTP transport, one reader of
// streams, one classification of failures, and the draft of a reply.
package wire

import (
	"context"
	"encoding/base64"
	"fmt"
	"hash/fnv"
	"iter"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/llm"
)

// Adapter speaks one service's protocol.
type Adapter interface {
	// Request returns what Stream would send.
	Request(req llm.Request) Request
	// Stream sends req and fills draft from the answer. It leaves timeouts,
	// checking calls and prices to its caller.
	Stream(ctx context.Context, req llm.Request, draft *Draft) error
}

// Endpoint is a model at a service.
type Endpoint struct {
	// ID is the llm.Model.ID. It identifies the messages that this model wrote.
	ID string
	// Model is the name that the service knows.
	Model string
	// Shape is the name that decides the form of a request: Model, or that of a
	// known model which it is like.
	Shape   string
	Quirks  quirk.Set
	BaseURL string
	Key     string
	HTTP    *Transport
}

// DataURL encodes an image for services that take it as a URL.
func DataURL(img llm.Image) string {
	return "data:" + img.MediaType + ";base64," + base64.StdEncoding.EncodeToString(img.Data)
}

// Portable returns a call's id or name in a form that every service accepts.
// Another model, or a confused one, may have written anything there.
func Portable(s string) string {
	const longest = 64
	clean := strings.Map(func(r rune) rune {
		if r == '_' || r == '-' || '0' <= r && r <= '9' || 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' {
			return r
		}
		return '_'
	}, s)
	if clean == s && s != "" && len(s) <= longest {
		return s
	}
	sum := fnv.New32a()
	sum.Write([]byte(s))
	return fmt.Sprintf("%.*s_%08x", longest-9, clean, sum.Sum32())
}

// NonBlankText is a message's text, or a placeholder if that is blank, which some
// services refuse.
func NonBlankText(m llm.Message) string {
	if text := m.Content(); strings.TrimSpace(text) != "" {
		return text
	}
	return "(empty)"
}

// Turns yields each message alone, except that consecutive tool results come together.
func Turns(msgs []llm.Message) iter.Seq[[]llm.Message] {
	return func(yield func([]llm.Message) bool) {
		for start, end := 0, 1; start < len(msgs); start, end = end, end+1 {
			for end < len(msgs) && msgs[start].Role == llm.Tool && msgs[end].Role == llm.Tool {
				end++
			}
			if !yield(msgs[start:end]) {
				return
			}
		}
	}
}

// ResultImages gathers the images of tool results into a user message, for
// services whose results hold only text. ok is false if there are none.
func ResultImages(results []llm.Message) (m llm.Message, ok bool) {
	for _, r := range results {
		m.Images = append(m.Images, r.Images...)
	}
	m.Role, m.Text = llm.User, "The images from the tool results above:"
	return m, len(m.Images) > 0
}
