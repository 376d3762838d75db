package snapshot

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/mentask-go/mentask/internal/sys/paths"
)

// Call says what a tool call may change.
type Call struct {
	// Writes are the files and folders that the call names.
	Writes []string
	// Anywhere is set for a call that runs code, which may change any file.
	Anywhere bool
	// Endangered are absolute paths that such a call deletes, moves or overwrites.
	// Those that the workspace's copy leaves out are saved too, if they are small.
	Endangered []string
}

// scope is what the running calls of one turn may change.
type scope struct {
	Anywhere bool `json:"anywhere,omitempty"`
	// Background is set if that is only because of a job that a call left running.
	Background bool `json:"background,omitempty"`
	// Roots are named paths. They stand for all below them too, and for the
	// folders above them, which a write makes if they are missing.
	Roots []name `json:"roots,omitempty"`
}

func (s scope) idle() bool { return !s.Anywhere && len(s.Roots) == 0 }

// coverage is a union of scopes.
type coverage struct {
	anywhere     bool
	roots, above map[name]bool
}

func coverageOf(s scope) *coverage {
	c := &coverage{roots: map[name]bool{}, above: map[name]bool{}}
	c.add(s)
	return c
}

func (c *coverage) add(s scope) {
	c.anywhere = c.anywhere || s.Anywhere
	for _, root := range s.Roots {
		c.roots[root] = true
		for n := root.parent(); !n.isTop(); n = n.parent() {
			c.above[n] = true
		}
	}
}

// covers reports whether a path is a root, lies below one or leads to one.
func (c *coverage) covers(n name) bool {
	if c.above[n] {
		return true
	}
	for ; len(c.roots) > 0 && !n.isTop(); n = n.parent() {
		if c.roots[n] {
			return true
		}
	}
	return false
}

// runningCall is a call between its start and its end.
type runningCall struct {
	scope
	endangered []string
	// started is set once its files have been saved, and savedEndangered are the
	// endangered ones among those.
	started         bool
	savedEndangered []name
}

func scopeOf(calls []*runningCall) (all scope) {
	for _, c := range calls {
		all.Anywhere, all.Roots = all.Anywhere || c.Anywhere, append(all.Roots, c.Roots...)
	}
	all.Background = all.Anywhere && !slices.ContainsFunc(calls, func(c *runningCall) bool { return c.Anywhere && !c.Background })
	return all
}

// Start saves what a call is about to change. All changes from now until end is called
// are attributed to the call. It fails only when ctx ends: if saving fails, the user is
// told and the work goes on.
func (h *History) Start(ctx context.Context, call Call) (end func(), err error) {
	c := &runningCall{scope: scope{Anywhere: call.Anywhere}, endangered: call.Endangered}
	for _, path := range call.Writes {
		c.Roots = append(c.Roots, h.name(paths.Real(h.opts.Dirs.Workspace, path)))
	}
	end = sync.OnceFunc(func() {
		h.endCall(c, c.Anywhere && h.opts.JobsRunning != nil && h.opts.JobsRunning())
	})
	if h.start(ctx, c); ctx.Err() != nil {
		end()
		return nil, ctx.Err()
	}
	return end, nil
}

// endCall ends a call. With jobs, the background jobs that it left running count as one
// more call, until a later command ends with none running or the turn ends.
func (h *History) endCall(c *runningCall, jobs bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.turn == nil || !slices.Contains(h.turn.calls, c) {
		return
	}
	calls := slices.DeleteFunc(slices.Clone(h.turn.calls), func(other *runningCall) bool { return other == c || c.Anywhere && other.Background })
	if jobs {
		calls = append(calls, &runningCall{scope: scope{Anywhere: true, Background: true}})
	}
	h.advance(context.Background(), calls)
}

func (h *History) start(ctx context.Context, c *runningCall) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.dropped {
		return
	}
	if h.turn == nil {
		if h.label.Started.IsZero() {
			h.label.Started = time.Now()
		}
		var err error
		if h.turn, err = h.openTurn(ctx); err != nil {
			if ctx.Err() == nil {
				h.notify(fmt.Sprintf("Undo may not cover this turn: %v.", err))
			}
			return
		}
	}
	if !h.sizeChecked && !c.Anywhere {
		h.sizeChecked, h.oversize = true, h.checkFileCount(ctx)
	}
	h.advance(ctx, append(slices.Clone(h.turn.calls), c))
	if h.oversize != nil {
		h.notify(fmt.Sprintf("Undo coverage is reduced to edited files only, and leaves out what commands and plugins change: %v.", h.oversize))
	}
}

// advance moves the turn on to another set of running calls. A turn that cannot
// be written, as on a full disk, is dropped so that it frees its room.
func (h *History) advance(ctx context.Context, calls []*runningCall) {
	t := h.turn
	if err := t.advance(ctx, calls); err != nil {
		t.close()
		h.turn, h.dropped, h.lastNotice = nil, true, ""
		h.notify(fmt.Sprintf("%v.", t.drop(err)))
	}
}
