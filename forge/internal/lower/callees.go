package lower

import (
	"go/types"
	"slices"

	"golang.org/x/tools/go/ssa"
)

// A summary is what inlining needs to know of a function before it writes it.
type summary struct {
	inlinable     bool
	size, returns int
	callees       []*ssa.Function
	recursive     *bool // nil until isRecursive has computed it
}

func (p *program) summaryOf(fn *ssa.Function) *summary {
	if known := p.summaries[fn]; known != nil {
		return known
	}
	// Deferred calls and recover belong to a frame of the function's own.
	found := &summary{inlinable: !isCompiled(fn) && fn.Recover == nil && !recovers(fn)}
	p.summaries[fn] = found
	for _, b := range fn.Blocks {
		found.size += len(b.Instrs)
		for _, instr := range b.Instrs {
			switch instr := instr.(type) {
			case *ssa.Defer:
				found.inlinable = false
			case *ssa.Return:
				found.returns++
			case *ssa.Call:
				found.callees = append(found.callees, p.calleesOf(fn, &instr.Call)...)
			}
		}
	}
	return found
}

func (p *program) calleesOf(fn *ssa.Function, call *ssa.CallCommon) []*ssa.Function {
	switch {
	case call.IsInvoke():
		return p.methodTargets(call)
	case call.StaticCallee() != nil:
		return []*ssa.Function{call.StaticCallee()}
	case isSelfReference(fn, call.Value):
		return []*ssa.Function{fn}
	}
	return nil
}

// isRecursive reports whether fn can reach itself through calls that can be inlined.
func (p *program) isRecursive(fn *ssa.Function) bool {
	known := p.summaryOf(fn)
	if known.recursive == nil {
		reached := map[*ssa.Function]bool{}
		for waiting := slices.Clone(known.callees); len(waiting) > 0 && !reached[fn]; waiting = waiting[1:] {
			if next := p.summaryOf(waiting[0]); next.inlinable && !reached[waiting[0]] {
				reached[waiting[0]] = true
				waiting = append(waiting, next.callees...)
			}
		}
		known.recursive = new(reached[fn])
	}
	return *known.recursive
}

// isSelfReference reports whether v, in the closure fn, reads a variable that only
// ever holds that same closure, as walk does in "var walk func(); walk = func() {…}".
func isSelfReference(fn *ssa.Function, v ssa.Value) bool {
	load, ok := v.(*ssa.UnOp)
	if !ok {
		return false
	}
	free, ok := load.X.(*ssa.FreeVar)
	if !ok || !storesOnly(free, nil) || fn.Referrers() == nil || len(*fn.Referrers()) != 1 {
		return false
	}
	made, ok := (*fn.Referrers())[0].(*ssa.MakeClosure)
	if !ok {
		return false
	}
	variable, ok := made.Bindings[slices.Index(fn.FreeVars, free)].(*ssa.Alloc)
	// In one block, the variable and the closure are made equally often.
	return ok && variable.Block() == made.Block() && storesOnly(variable, made)
}

// storesOnly reports whether no value other than allowed is ever stored at address.
func storesOnly(address, allowed ssa.Value) bool {
	for _, user := range *address.Referrers() {
		switch user := user.(type) {
		case *ssa.UnOp:
		case *ssa.Store:
			if user.Val != allowed {
				return false
			}
		case *ssa.MakeClosure:
			for i, binding := range user.Bindings {
				if binding == address && !storesOnly(user.Fn.(*ssa.Function).FreeVars[i], nil) {
					return false
				}
			}
		default:
			return false
		}
	}
	return true
}

// maxMethodTargets is how many types are worth testing for, one after another,
// before a call of an interface's method.
const maxMethodTargets = 24

// methodTargets returns the plugin's methods that a call through one of its own
// interfaces is likely to reach.
func (p *program) methodTargets(call *ssa.CallCommon) []*ssa.Function {
	iface, ok := call.Value.Type().Underlying().(*types.Interface)
	if !ok || call.Method.Pkg() != p.plugin.pkg {
		return nil
	}
	var targets []*ssa.Function
	for _, typ := range p.boxedTypes() {
		if types.Implements(typ, iface) && len(targets) < maxMethodTargets {
			targets = append(targets, p.ssa.LookupMethod(typ, call.Method.Pkg(), call.Method.Name()))
		}
	}
	return targets
}

// boxedTypes returns the package-level types of the plugin, and the pointers to
// them, that its code puts in an interface.
func (p *program) boxedTypes() []types.Type {
	if p.boxed != nil {
		return p.boxed
	}
	p.boxed = []types.Type{}
	pkg, scope := p.ssa.Package(p.plugin.pkg), p.plugin.pkg.Scope()
	waiting := []*ssa.Function{pkg.Func("init")}
	var candidates []types.Type
	for _, name := range scope.Names() {
		if fn := pkg.Func(name); fn != nil {
			waiting = append(waiting, fn)
		} else if named, ok := scope.Lookup(name).Type().(*types.Named); ok && named.Obj() == scope.Lookup(name) && named.TypeParams().Len() == 0 {
			candidates = append(candidates, named, types.NewPointer(named))
			waiting = append(waiting, each(slices.Collect(named.Methods()), p.ssa.FuncValue)...)
		}
	}
	for ; len(waiting) > 0; waiting = waiting[1:] {
		waiting = append(waiting, waiting[0].AnonFuncs...)
		for _, b := range waiting[0].Blocks {
			for _, instr := range b.Instrs {
				box, ok := instr.(*ssa.MakeInterface)
				if !ok {
					continue
				}
				if i := slices.IndexFunc(candidates, func(t types.Type) bool { return types.Identical(t, box.X.Type()) }); i >= 0 {
					p.boxed, candidates = append(p.boxed, candidates[i]), slices.Delete(candidates, i, i+1)
				}
			}
		}
	}
	return p.boxed
}
