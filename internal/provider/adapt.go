package provider

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/mentask-go/mentask/internal/limits"
	"github.com/mentask-go/mentask/internal/provider/quirk"
	"github.com/mentask-go/mentask/internal/provider/wire"
	"github.com/mentask-go/mentask/llm"
)

// negotiation is the state of one request while it is resent in other forms.
type negotiation struct {
	*client
	req llm.Request
	// refused holds the fingerprints of the forms that the server refused.
	refused [][sha256.Size]byte
	// tried are the remedies in use that are not yet known to help.
	tried      []quirk.Remedy
	keyRenewed bool
}

// send sends req, and sends it again after each refusal that another form may avoid.
// That is safe because a refusal comes before any output and is not billed. It also
// returns the request as it was last sent.
func (c *client) send(ctx context.Context, req llm.Request, delta func(llm.Delta)) (*wire.Draft, llm.Request, error) {
	n := negotiation{client: c, req: req}
	for round := 0; ; round++ {
		f := n.trialForm()
		s := c.prepare(req, f)
		if err := f.pictures.check(s.Request); err != nil {
			return &wire.Draft{}, s.Request, err
		}
		draft, err := c.attempt(ctx, s, delta)
		failure, failed := errors.AsType[*wire.Failure](err)
		if failed && ctx.Err() == nil && !draft.Started() && round < limits.Adaptations && n.adapt(ctx, failure, s) {
			continue
		}
		n.keepRemedies(failure, s)
		return draft, s.Request, err
	}
}

// trialForm is the current form with the remedies that are being tried.
func (n *negotiation) trialForm() form {
	f := n.currentForm()
	for _, remedy := range n.tried {
		f.quirks = f.quirks.With(remedy.Quirk)
	}
	return f
}

// adapt changes the form in response to a failure, and reports whether the request is
// worth sending again.
func (n *negotiation) adapt(ctx context.Context, failure *wire.Failure, s preparedRequest) bool {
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
		return 2*estimateTokens(s.Request) < failure.Class.Window && n.prepare(n.req, n.trialForm()).MaxOutput < s.MaxOutput
	}
	return n.tryRemedy(failure, s)
}

// tryRemedy applies the first remedy that results in a form not yet refused, and
// reports whether there was one.
func (n *negotiation) tryRemedy(failure *wire.Failure, s preparedRequest) bool {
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
		if !slices.Contains(n.refused, n.prepare(n.req, f).fingerprint()) {
			n.tried = append(n.tried, remedy)
			n.warnings.once(n.scrubber.Scrub(fmt.Sprintf("%s refused a request, so mentask now %s. It said: %v", n.ID, remedy.Change, failure)))
			return true
		}
	}
	return false
}

// renewKey runs the key command again, once, since a token that it printed may have expired.
func (n *negotiation) renewKey(ctx context.Context) bool {
	if n.credential.renew == nil || n.keyRenewed {
		return false
	}
	n.keyRenewed = true
	fresh, err := n.credential.renew(ctx)
	if err != nil {
		n.warnings.once(err.Error())
		return false
	}
	n.changeForm(func(f *form) { f.key = fresh.key })
	return true
}

// shrinkPicture lowers the limits on pictures, and reports whether to send again. A
// single picture is scaled down and sent again. With several, the failure goes to the
// caller, who drops the oldest.
func (n *negotiation) shrinkPicture(failure *wire.Failure, s preparedRequest) bool {
	n.changeForm(func(f *form) { f.pictures, failure.Class.TooLarge = f.pictures.after(failure, s.Request) })
	failure.Class.Overflow = !failure.Class.TooLarge
	count, _ := countPictures(s.Messages)
	return failure.Class.TooLarge && count == 1
}

// keepRemedies keeps the tried remedies that helped, which are those that the last
// failure no longer calls for. last is nil if the request succeeded.
func (n *negotiation) keepRemedies(last *wire.Failure, s preparedRequest) {
	var stillNeeded []quirk.Remedy
	if last != nil && len(n.tried) > 0 {
		stillNeeded = quirk.Diagnose(last.Refusal(s.MaxOutput))
	}
	for _, remedy := range n.tried {
		if slices.ContainsFunc(stillNeeded, func(r quirk.Remedy) bool { return r.Quirk == remedy.Quirk }) {
			continue
		}
		n.changeForm(func(f *form) { f.quirks = f.quirks.With(remedy.Quirk) })
		l := learnedQuirk{Quirk: remedy.Quirk, Learned: time.Now().UTC().Truncate(time.Second)}
		if remedy.Scope == quirk.Model {
			l.Model = n.Endpoint.Model
		}
		if remedy.Scope != quirk.Process {
			n.serverFile.update(func(m *serverRecord) { m.learn(l) })
		}
	}
}
