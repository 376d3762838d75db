package engine

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/native"
	"github.com/mentask-go/mentask/forge/internal/plugin"
)

// update changes the state of v, which it first reads from the disk if need be.
func (r *Runner) update(v *plugin.Version, change func(*state)) {
	r.mu.Lock()
	s := r.versions[v.ID]
	r.mu.Unlock()
	if s == nil {
		s = &state{}
		if !r.opts.InterpretOnly {
			s.build, _ = r.builder.Locate(v) // no toolchain just means the interpreter
			s.native = s.build != nil && s.build.Accepted()
		}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if known := r.versions[v.ID]; known != nil {
		s = known
	}
	r.versions[v.ID] = s
	change(s)
}

func (r *Runner) runsNatively(v *plugin.Version) (yes bool) {
	r.update(v, func(s *state) { yes = s.native })
	return yes
}

// Promote builds v in the background, and moves its calls to that build once
// the examples have run there. It tries once for each version.
func (r *Runner) Promote(v *plugin.Version) {
	if build := r.claim(v, func(*native.Build) bool { return true }); build != nil {
		r.spawn(func() {
			r.building.Lock()
			defer r.building.Unlock()
			r.promote(v, build)
		})
	}
}

// PromoteBuilt is [Runner.Promote] in the foreground, if v is compiled already.
func (r *Runner) PromoteBuilt(v *plugin.Version) {
	if build := r.claim(v, (*native.Build).Exists); build != nil {
		r.promote(v, build)
	}
}

// claim returns the build of v if it falls to the caller to promote it.
func (r *Runner) claim(v *plugin.Version, fit func(*native.Build) bool) (build *native.Build) {
	r.update(v, func(s *state) {
		if s.build != nil && !s.native && !s.promoting && fit(s.build) {
			build, s.promoting = s.build, true
		}
	})
	if build == nil || r.reachesOutside(v) {
		return nil
	}
	return build
}

func (r *Runner) promote(v *plugin.Version, build *native.Build) {
	err := r.ctx.Err()
	if err == nil {
		err = build.Make(r.ctx, true)
	}
	if err == nil {
		err = r.compare(v)
	}
	if err != nil && r.ctx.Err() == nil {
		r.opts.Notify(fmt.Sprintf("%s stays in the interpreter: %v", v.Name, err))
	}
}

// reachesOutside reports whether running the examples again could have an
// effect that nobody asked for.
func (r *Runner) reachesOutside(v *plugin.Version) bool {
	if len(v.Cases) == 0 {
		return false
	}
	return slices.ContainsFunc([]string{"net", "exec", "tools"}, v.Allow.Has) || len(v.Allow.Hosts()) > 0 ||
		(v.Allow.Has("write") && r.opts.Sandbox.Enforces(Policy(v.Allow)) != nil)
}

// compare runs the examples natively. Where one fails that the interpreter
// passes, the interpreter is the one at fault: the compiler defines Go.
func (r *Runner) compare(v *plugin.Version) error {
	// Those that see the workspace may fail only because it has moved on.
	cases := slices.DeleteFunc(slices.Clone(v.Cases), func(e example.Example) bool { return e.Workspace })
	trials, err := r.Try(r.ctx, v, cases, Call{Engine: Native})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(trials, func(t Trial) bool { return t.Verdict != nil })
	if i < 0 {
		return r.Accept(v)
	}
	interpreted, err := r.Try(r.ctx, v, cases[i:i+1], Call{Engine: Yaegi})
	if err != nil {
		return err
	}
	number := slices.IndexFunc(v.Cases, cases[i].Same) + 1
	if interpreted[0].Verdict != nil {
		return fmt.Errorf("its example %d fails in both engines: %w", number, trials[i].Verdict)
	}
	if err := r.Accept(v); err != nil {
		return err
	}
	r.opts.Notify(fmt.Sprintf("the engines disagree on example %d of %s, and the native answer stands: yaegi gave %s; native: %v",
		number, v.Name, interpreted[0].answer(), trials[i].Verdict))
	return nil
}

func (t Trial) answer() string {
	if t.Failure != nil {
		return fmt.Sprintf("the error %q", t.Failure)
	}
	return example.Excerpt(t.Value)
}

// Accept moves the calls of v to its native build, in later processes too.
func (r *Runner) Accept(v *plugin.Version) error {
	var s state
	r.update(v, func(known *state) {
		known.native = known.build != nil
		s = *known
	})
	if !s.native {
		return nil
	}
	r.pool.drop(func(k poolKey) bool { return k.version == v.ID+v.File })
	return s.build.Accept()
}
