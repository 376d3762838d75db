package provider

import (
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/schema"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// form is all that a server can teach us about how to ask it.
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

// shaped is a request in one form, with the adapter that sends it.
type shaped struct {
	llm.Request
	adapter wire.Adapter
}

func (c *client) shape(req llm.Request, f form) shaped {
	dialect := c.dialect
	if f.quirks.Has(quirk.SimpleSchemas) {
		dialect = schema.Simple
	}
	req.Tools = c.tools.adapt(req.Tools, dialect, &c.warnings)
	req.Messages = c.fitPictures(req.Messages, c.facts.blind || f.quirks.Has(quirk.NoImages), f.pictures.each)
	if c.local {
		req.Messages = notesFirst(req.Messages)
	}
	req.MaxOutput = c.outputLimit(req, f)
	endpoint := c.Endpoint
	endpoint.Key, endpoint.Quirks = f.key, f.quirks
	return shaped{req, c.newAdapter(endpoint)}
}

// fingerprint tells two forms of a request apart.
func (s shaped) fingerprint() [sha256.Size]byte {
	data, _ := wire.Encode(s.adapter.Request(s.Request)) // sending it reports the error
	return sha256.Sum256(data)
}

// outputLimit is the model's own, as far as the window has room for it: many
// servers refuse a request whose input and limit together do not fit.
func (c *client) outputLimit(req llm.Request, f form) int {
	limit, required := req.MaxOutput, c.service.protocol == protocolAnthropic
	switch {
	case f.quirks.Has(quirk.Omit("max_tokens")) && !required:
		return 0
	case limit > 0:
	case c.facts.userOutput || !f.quirks.Has(quirk.OwnOutputLimit):
		limit = c.facts.maxOutput
	}
	if required {
		limit = cmp.Or(limit, limits.ReplyTokens)
	}
	if most := f.quirks.OutputCap(); most > 0 {
		limit = min(cmp.Or(limit, most), most)
	}
	if window := cmp.Or(f.window, c.facts.window); window > 0 && req.MaxOutput == 0 {
		limit = min(limit, max(window-mostTokens(req), window/6)) // a handoff leaves a fifth free
	}
	return limit
}

// mostTokens is an estimate that errs on the high side.
func mostTokens(req llm.Request) int {
	const framing, picture = 20, 5000
	tokens := 2 * estimateTokens(req)
	for _, m := range req.Messages {
		tokens += framing + len(m.Reasoning)/2 + len(m.Images)*picture
	}
	return tokens + picture // for what the server adds
}

// negotiation follows one request through the forms that a server refuses.
type negotiation struct {
	*client
	req llm.Request
	// refused holds the fingerprints of those forms.
	refused [][sha256.Size]byte
	// tried are the remedies in use that are not yet known to help.
	tried   []quirk.Remedy
	renewed bool
}

// send makes an attempt, and another for each refusal that another form may mend.
// A refusal comes before any output, and is not billed.
func (c *client) send(ctx context.Context, req llm.Request, delta func(llm.Delta)) (*wire.Draft, llm.Request, error) {
	n := negotiation{client: c, req: req}
	for round := 0; ; round++ {
		f := n.trialForm()
		s := c.shape(req, f)
		if err := f.pictures.check(s.Request); err != nil {
			return &wire.Draft{}, s.Request, err
		}
		draft, err := c.attempt(ctx, s, delta)
		failure, failed := errors.AsType[*wire.Failure](err)
		if failed && ctx.Err() == nil && !draft.Started() && round < limits.Adaptations && n.mend(ctx, failure, s) {
			continue
		}
		n.remember(failure, s)
		return draft, s.Request, err
	}
}

func (n *negotiation) trialForm() form {
	f := n.currentForm()
	for _, remedy := range n.tried {
		f.quirks = f.quirks.With(remedy.Quirk)
	}
	return f
}

// mend reports whether there is now a form that has not been refused.
func (n *negotiation) mend(ctx context.Context, failure *wire.Failure, s shaped) bool {
	switch {
	case failure.Class.BadKey:
		return n.tryRemedy(failure, s) || n.renewKey(ctx)
	case failure.Class.TooLarge:
		return n.shrinkPicture(failure, s)
	case failure.BadCall:
		return false
	case failure.Class.Overflow:
		// The input may fit once less room is asked for the reply.
		n.learnWindow(failure.Class.Window)
		return 2*estimateTokens(s.Request) < failure.Class.Window && n.shape(n.req, n.trialForm()).MaxOutput < s.MaxOutput
	}
	return n.tryRemedy(failure, s)
}

// tryRemedy takes up the first remedy that gives the request a new form, if any does.
func (n *negotiation) tryRemedy(failure *wire.Failure, s shaped) bool {
	remedies := quirk.Diagnose(failure.Refusal(s.MaxOutput))
	if len(remedies) > 0 {
		n.refused = append(n.refused, s.fingerprint())
	}
	for _, remedy := range remedies {
		f := n.trialForm()
		if f.quirks.Contradicts(remedy.Quirk) && !slices.ContainsFunc(n.tried, func(r quirk.Remedy) bool { return quirk.Set{r.Quirk}.Contradicts(remedy.Quirk) }) {
			remedy.Scope = max(remedy.Scope, quirk.Model) // the server's other models want the opposite
		}
		f.quirks = f.quirks.With(remedy.Quirk)
		if !slices.Contains(n.refused, n.shape(n.req, f).fingerprint()) {
			n.tried = append(n.tried, remedy)
			n.warnings.once(n.scrubber.Scrub(fmt.Sprintf("%s refused a request, so mentask now %s. It said: %v", n.ID, remedy.Change, failure)))
			return true
		}
	}
	return false
}

// renewKey runs the key command again, once, since a token that it printed may have expired.
func (n *negotiation) renewKey(ctx context.Context) bool {
	if n.credential.renew == nil || n.renewed {
		return false
	}
	n.renewed = true
	fresh, err := n.credential.renew(ctx)
	if err != nil {
		n.warnings.once(err.Error())
		return false
	}
	n.changeForm(func(f *form) { f.key = fresh.key })
	return true
}

// shrinkPicture lowers the limits on pictures. A lone picture is then scaled and
// sent again; of several, the caller drops the oldest.
func (n *negotiation) shrinkPicture(failure *wire.Failure, s shaped) bool {
	n.changeForm(func(f *form) { f.pictures, failure.Class.TooLarge = f.pictures.after(failure, s.Request) })
	failure.Class.Overflow = !failure.Class.TooLarge
	count, _ := countPictures(s.Messages)
	return failure.Class.TooLarge && count == 1
}

// remember keeps the remedies that helped: those whose complaint is gone. The
// last failure is nil if the request was taken.
func (n *negotiation) remember(last *wire.Failure, s shaped) {
	var unmended []quirk.Remedy
	if last != nil && len(n.tried) > 0 {
		unmended = quirk.Diagnose(last.Refusal(s.MaxOutput))
	}
	for _, remedy := range n.tried {
		if slices.ContainsFunc(unmended, func(r quirk.Remedy) bool { return r.Quirk == remedy.Quirk }) {
			continue
		}
		n.changeForm(func(f *form) { f.quirks = f.quirks.With(remedy.Quirk) })
		l := lesson{Quirk: remedy.Quirk, Learned: time.Now().UTC().Truncate(time.Second)}
		if remedy.Scope == quirk.Model {
			l.Model = n.Endpoint.Model
		}
		if remedy.Scope != quirk.Passing {
			n.memory.update(func(m *memory) { m.learn(l) })
		}
	}
}

func (c *client) learnWindow(window int) {
	c.changeForm(func(f *form) {
		if known := cmp.Or(f.window, max(c.window, c.facts.window)); window > 0 && (known == 0 || window < known) {
			f.window = window
		}
	})
}
