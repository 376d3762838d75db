package provider

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// explain turns a failure into an [llm.Error] that names the model and, if possible,
// says what to do.
func (c *client) explain(err error, req llm.Request) *llm.Error {
	f, ok := errors.AsType[*wire.Failure](err)
	if !ok {
		f = wire.Permanent("%v", err)
	}
	f.InferOverflow(estimateTokens(req), int(c.largestInput.Load()), cmp.Or(c.currentForm().window, c.facts.window))
	e := f.Class
	e.BadBlock = e.BadBlock && slices.ContainsFunc(req.Messages, func(m llm.Message) bool {
		return len(m.Images) > 0 || m.Model == c.ID && (len(m.Replay) > 0 || m.Reasoning != "")
	})
	c.learnWindow(e.Window)
	e.Message = c.scrubber.Scrub(c.ID + ": " + e.Message + c.advice(f))
	return &e
}

// advice returns what to append to the message of f, or "".
func (t target) advice(f *wire.Failure) string {
	switch {
	case f.Class.BadKey && t.Key == "" && t.local:
		return fmt.Sprintf("; set %s, and name the server with --base-url %s", anyKeyVariable, t.BaseURL)
	case f.Class.BadKey && t.Key == "" && t.service.userDefined:
		return fmt.Sprintf("; set api_key or api_key_command under [providers.%s], or run `mentask auth login %[1]s`", t.service.Name)
	case f.Class.BadKey && t.Key == "":
		return fmt.Sprintf("; set %s, or run `mentask auth login %s`", t.service.KeyVariables[0], t.service.Name)
	case f.Class.BadKey && t.credential.source == storedKeySource:
		return fmt.Sprintf("; replace the stored key with `mentask auth login %s`", t.service.Name)
	case f.Class.BadKey:
		return "; check " + t.credential.source
	case f.Status == http.StatusNotFound && !f.Class.BadBlock:
		return fmt.Sprintf("; check the model's name (`mentask models %s`) and the base URL, %s", t.service.Name, t.BaseURL)
	case strings.Contains(f.Class.Message, "does not support tools"):
		return "; choose a model that can call tools"
	case t.service.Local && strings.Contains(f.Class.Message, "connection refused"):
		return "; is the server running?"
	}
	return ""
}
