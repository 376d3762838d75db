package provider

import (
	"cmp"
	"crypto/sha256"
	"slices"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/schema"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/internal/sys/textfile"
	"github.com/mentask-go/mentask/llm"
)

// form holds the parts of a request that change in response to the server's errors.
type form struct {
	quirks   quirk.Set
	pictures pictureLimits
	// window is the context size that an overflow revealed, or 0.
	window int
	key    string
}

func (c *client) currentForm() form {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.form
}

func (c *client) changeForm(change func(*form)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.form)
}

// learnWindow records a context size that the server stated, if it is smaller than the
// known one.
func (c *client) learnWindow(window int) {
	c.changeForm(func(f *form) {
		if known := cmp.Or(f.window, max(c.window, c.facts.window)); window > 0 && (known == 0 || window < known) {
			f.window = window
		}
	})
}

// preparedRequest is a request in one form, with the adapter that sends it.
type preparedRequest struct {
	llm.Request
	adapter wire.Adapter
}

func (c *client) prepare(req llm.Request, f form) preparedRequest {
	dialect := c.dialect
	if f.quirks.Has(quirk.SimpleSchemas) {
		dialect = schema.Simple
	}
	req.Tools = c.tools.adapt(req.Tools, dialect, &c.warnings)
	req.Messages = c.fitPictures(req.Messages, c.facts.noImages || f.quirks.Has(quirk.NoImages), f.pictures.each)
	if c.local {
		req.Messages = notesFirst(req.Messages)
	}
	req.MaxOutput = c.outputLimit(req, f)
	endpoint := c.Endpoint
	endpoint.Key, endpoint.Quirks = f.key, f.quirks
	return preparedRequest{req, c.newAdapter(endpoint)}
}

// fingerprint is a hash of the request as it would be sent.
func (s preparedRequest) fingerprint() [sha256.Size]byte {
	data, _ := textfile.EncodeJSON(s.adapter.Request(s.Request)) // sending it reports the error
	return sha256.Sum256(data)
}

// outputLimit returns the output limit to send, or 0 for none. The default is the
// model's maximum, lowered to the room left in the window, because many servers refuse
// a request whose input and output limit together do not fit.
func (c *client) outputLimit(req llm.Request, f form) int {
	limit, required := req.MaxOutput, c.service.protocol == protocolAnthropic
	switch {
	case f.quirks.Has(quirk.Omit("max_tokens")) && !required:
		return 0
	case limit > 0:
	case c.facts.maxOutputFromUser || !f.quirks.Has(quirk.OwnOutputLimit):
		limit = c.facts.maxOutput
	}
	if required {
		limit = cmp.Or(limit, limits.ReplyTokens)
	}
	if most := f.quirks.OutputCap(); most > 0 {
		limit = min(cmp.Or(limit, most), most)
	}
	if window := cmp.Or(f.window, c.facts.window); window > 0 && req.MaxOutput == 0 {
		limit = min(limit, max(window-tokenUpperBound(req), window/6)) // a handoff leaves a fifth free
	}
	return limit
}

// notesFirst moves the note in each user message before the user's text. A small model
// imitates what it read last, and would write notes of its own instead of acting.
func notesFirst(msgs []llm.Message) []llm.Message {
	msgs = slices.Clone(msgs)
	for i, m := range msgs {
		if m.Role == llm.User && m.Text != "" && m.Note != "" {
			msgs[i].Text, msgs[i].Note = m.Note+"\n\n"+m.Text, ""
		}
	}
	return msgs
}
