package engine

import (
	"fmt"
	"slices"

	"github.com/mentask-go/mentask/forge/internal/example"
	"github.com/mentask-go/mentask/forge/internal/native"
	"github.com/mentask-go/mentask/forge/internal/plugin"
)

// withState calls change on the state of v, with the lock held. The first time, it
// reads that state from the disk.
func (r *Runner) withState(v *plugin.Version, change func(*versionState)) {
	r.mu.Lock()
	s := r.versions[v.ID]
	r.mu.Unlock()
	if s == nil {
		s = &versionState{}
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
	r.withState(v, func(s *versionState) { yes = s.native })
	return yes
}

// CompileInBackground builds v, and moves its calls to that build once the examples
// have passed there. It tries once for each version.
func (r *Runner) CompileInBackground(v *plugin.Version) {
	if build := r.claimBuild(v, func(*native.Build) bool { return true }); build != nil {
		r.spawn(func() {
			r.building.Lock()
			defer r.building.Unlock()
			r.buildAndAccept(v, build)
		})
	}
}

// AcceptIfBuilt is [Runner.CompileInBackground] in the foreground, if v is compiled
// already.
func (r *Runner) AcceptIfBuilt(v *plugin.Version) {
	if build := r.claimBuild(v, (*native.Build).Exists); build != nil {
		r.buildAndAccept(v, build)
	}
}

// claimBuild returns the build of v to the first caller for which fit holds, and nil
// to all others. It returns nil too if the examples may not run unasked.
func (r *Runner) claimBuild(v *plugin.Version, fit func(*native.Build) bool) (build *native.Build) {
	r.withState(v, func(s *versionState) {
		if s.build != nil && !s.native && !s.attempted && fit(s.build) {
			build, s.attempted = s.build, true
		}
	})
	if build == nil || r.examplesHaveEffects(v) {
		return nil
	}
	return build
}

func (r *Runner) buildAndAccept(v *plugin.Version, build *native.Build) {
	err := r.ctx.Err()
	if err == nil {
		err = build.Make(r.ctx, true)
	}
	if err == nil {
		err = r.acceptIfExamplesPass(v)
	}
	if err != nil && r.ctx.Err() == nil {
		r.opts.Notify(fmt.Sprintf("%s stays in the interpreter: %v", v.Name, err))
	}
}

// examplesHaveEffects reports whether running the examples again could have an
// effect that nobody asked for.
func (r *Runner) examplesHaveEffects(v *plugin.Version) bool {
	if len(v.Cases) == 0 {
		return false
	}
	return slices.ContainsFunc([]string{"net", "exec", "tools"}, v.Allow.Has) || len(v.Allow.Hosts()) > 0 ||
		(v.Allow.Has("write") && r.opts.Sandbox.Enforces(Policy(v.Allow)) != nil)
}

// acceptIfExamplesPass runs the examples natively, and accepts the build unless one
// fails in both engines. If only the interpreter passes one, the interpreter is wrong:
// the compiler defines Go.
func (r *Runner) acceptIfExamplesPass(v *plugin.Version) error {
	// Workspace examples are left out, since they may fail only because the workspace has changed.
	cases := slices.DeleteFunc(slices.Clone(v.Cases), func(e example.Example) bool { return e.Workspace })
	results, err := r.RunExamples(r.ctx, v, cases, Call{Engine: Native})
	if err != nil {
		return err
	}
	i := slices.IndexFunc(results, func(t ExampleResult) bool { return t.Mismatch != nil })
	if i < 0 {
		return r.Accept(v)
	}
	interpreted, err := r.RunExamples(r.ctx, v, cases[i:i+1], Call{Engine: Yaegi})
	if err != nil {
		return err
	}
	number := slices.IndexFunc(v.Cases, cases[i].Same) + 1
	if interpreted[0].Mismatch != nil {
		return fmt.Errorf("its example %d fails in both engines: %w", number, results[i].Mismatch)
	}
	if err := r.Accept(v); err != nil {
		return err
	}
	r.opts.Notify(fmt.Sprintf("the engines disagree on example %d of %s, and the native answer stands: yaegi gave %s; native: %v",
		number, v.Name, interpreted[0].answer(), results[i].Mismatch))
	return nil
}

func (t ExampleResult) answer() string {
	if t.CallErr != nil {
		return fmt.Sprintf("the error %q", t.CallErr)
	}
	return example.Excerpt(t.Value)
}

// Accept moves the calls of v to its native build, in later processes too.
func (r *Runner) Accept(v *plugin.Version) error {
	var s versionState
	r.withState(v, func(known *versionState) {
		known.native = known.build != nil
		s = *known
	})
	if !s.native {
		return nil
	}
	r.pool.drop(func(k poolKey) bool { return k.version == workerVersion(v) })
	return s.build.Accept()
}
