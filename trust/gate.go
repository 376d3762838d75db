package trust

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Options configure a [Gate].
type Options struct {
	// Dirs are the workspace, the user's home and mentask's own three folders.
	// All are absolute and hold no symlinks.
	Dirs struct{ Workspace, Home, Config, Data, Cache string }
	// Mode defaults to [Manual].
	Mode Mode
	// Guest is set when the person who is asked is not the workspace's owner. They
	// can allow edits, sandboxed commands and public hosts, once each, and no more.
	Guest bool
	// Ask is nil when there is nobody to ask. Then asking means refusing.
	Ask Asker
	// Store holds the folder's trust and the rules saved by answering "always".
	// Without one, the folder is not trusted and "always" is not on offer.
	Store *Store
	// Rules returns the rules in force, and is called for each check.
	Rules func() []Rule
	// Protected returns more absolute paths that no call writes unasked, and that
	// the sandbox keeps read-only.
	Protected func() []string
	// Sandbox returns nil if the kernel would confine a command, or one that
	// only reads, and otherwise the reason why not. Without it, none is confined.
	Sandbox func(readOnly bool) error
	// Undo, if set, knows what deleting a file would lose. Paths are absolute.
	Undo interface {
		// Made reports whether a file holds nothing but the work of this gate's calls.
		Made(path string) bool
		// Unsaved calls found with each file at or below roots that could not be
		// brought back, until that returns false.
		Unsaved(ctx context.Context, roots []string, found func(path string) bool)
	}
	// Committed reports whether the sandbox shows commands a file with a secret's
	// name, because its content is in the repository. It may be nil.
	Committed func(path string) bool
	// Fired, if set, is told of each guard that refuses a call or asks about it,
	// such as "mode", "secret paths" or the rule "deny shell(rm *)".
	Fired func(guard string)
}

// Gate judges what a call would touch, and asks the user where the mode and the
// rules say so. It is safe for concurrent use.
type Gate struct {
	opts Options
	dirs paths.Dirs
	// questionSlot is held while a question is open.
	questionSlot chan struct{}

	mu   sync.Mutex
	mode Mode
	ask  Asker
	// made holds the files and folders that allowed calls created. Deleting one of those
	// loses no work of the user's.
	made map[string]bool
}

// NewGate returns a gate. It touches nothing until the first check.
func NewGate(opts Options) *Gate {
	return &Gate{
		opts: opts, dirs: paths.Dirs(opts.Dirs), questionSlot: make(chan struct{}, 1),
		mode: cmp.Or(opts.Mode, Manual), ask: opts.Ask, made: map[string]bool{},
	}
}

// Mode returns the mode in force.
func (g *Gate) Mode() Mode {
	mode, _ := g.state()
	return mode
}

// SetMode changes the mode from the next check on.
func (g *Gate) SetMode(mode Mode) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.mode = mode
}

// SetAsker changes who is asked. Nil means nobody.
func (g *Gate) SetAsker(ask Asker) {
	g.mu.Lock()
	defer g.mu.Unlock()
	g.ask = ask
}

func (g *Gate) state() (Mode, Asker) {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.mode, g.ask
}

// Check returns the terms on which a call may run, or an error that says why it
// may not, written for both the model and the user.
func (g *Gate) Check(ctx context.Context, req Request) (Grant, error) {
	if req.ByUser && req.Inner {
		// The user's yes to the outer call covers this one only if it does nothing risky.
		req.ByUser = false
		req.ByUser = !slices.ContainsFunc(g.judge(ctx, req).concerns, func(c concern) bool { return c.level >= risky })
	}
	j := g.judge(ctx, req)
	_, ask := g.state()
	if j.refusal == nil && len(j.concerns) > 0 && ask != nil && !req.ByUser {
		select {
		case g.questionSlot <- struct{}{}:
		default:
			select {
			case g.questionSlot <- struct{}{}:
			case <-ctx.Done():
				return Grant{}, errInterrupted
			}
			// The answer to the other question may have settled this one.
			j = g.judge(ctx, req)
		}
		defer func() { <-g.questionSlot }()
	}

	j.reportFired()
	switch {
	case j.refusal != nil:
		return Grant{}, j.refusal
	case j.untrusted && (ask == nil || req.ByUser || g.opts.Store == nil):
		return Grant{}, fmt.Errorf(`%w: %s works only in a trusted folder; the user can run "mentask trust", or pass --trust for one run`, ErrRefused, req.Tool)
	case len(j.concerns) == 0, req.ByUser:
	case ask == nil:
		return Grant{}, j.nobodyToAsk()
	default:
		if err := g.askUser(ctx, ask, j); err != nil {
			return Grant{}, err
		}
	}
	g.noteMade(j)
	return j.grant, nil
}

var errInterrupted = errors.New("interrupted before the user answered")
