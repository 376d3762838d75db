package lower

import (
	"go/token"
	"slices"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/internal/limits"
)

// A call costs Yaegi an allocation for each variable and subexpression of the
// callee. So a function that is called in a loop is written into its caller,
// whose frame then serves every iteration. A recursive one is written once and
// its calls become jumps: see recursion.go.

// An instance is an inlined copy of a function's body.
type instance struct {
	entry, exit     *block
	params, results []string // params begins with the captured variables

	// These are for a recursive function.
	returnIndex string // the register with the index in calls of the running call
	calls       []*jump
}

// A closure is a func value whose code and captured variables are known.
type closure struct {
	fn       *ssa.Function
	captured []string
}

// inlineCall writes the callee in place of the call, if that is possible and
// likely to pay. It reports whether it did.
func (f *function) inlineCall(instr *ssa.Call) bool {
	call := &instr.Call
	if call.IsInvoke() {
		return f.block.inLoop && f.inlineMethods(instr)
	}
	callee := f.knownCallee(call.Value)
	switch {
	case callee.fn == nil:
		return false
	case isCompiled(callee.fn):
		return callee.fn == call.Value && f.callAsCoroutine(call, callee.fn)
	case !f.block.inLoop && !f.isPartOfRange(instr) && !f.passesCallback(call, callee.fn) || !f.canInline(callee.fn):
		return false
	}
	f.checkLoaded(call.Value)
	args := slices.Clone(callee.captured)
	for _, arg := range call.Args {
		text := f.value(arg)
		if known := f.knownCallee(arg); known.fn != nil && f.texts[arg] == "" {
			text = f.stabilize(text, arg.Type())
			f.closures[text] = known
		}
		args = append(args, text)
	}
	f.withdrawOffer(callee.fn)
	f.inlineBody(f.define(instr), callee.fn, args)
	return true
}

func (f *function) knownCallee(v ssa.Value) closure {
	if fn, ok := v.(*ssa.Function); ok {
		return closure{fn: fn}
	}
	if isSelfReference(f.fn, v) {
		return closure{f.fn, each(f.fn.FreeVars, func(v *ssa.FreeVar) string { return f.texts[v] })}
	}
	if load, ok := v.(*ssa.UnOp); ok && load.Op == token.MUL {
		return f.closures["*"+f.texts[load.X]]
	}
	return f.closures[f.texts[v]]
}

// checkLoaded checks a known callee that comes from a variable, which may not be set yet.
func (f *function) checkLoaded(callee ssa.Value) {
	if _, isLoaded := callee.(*ssa.UnOp); isLoaded {
		f.checkNil(callee)
	}
}

// noteStore remembers a known func that is the only value of a captured variable.
func (f *function) noteStore(store *ssa.Store) {
	variable, ok := store.Addr.(*ssa.Alloc)
	if !ok || !variable.Heap || variable.Block() != store.Block() {
		return
	}
	if known := f.knownCallee(store.Val); known.fn != nil && storesOnly(variable, store.Val) {
		f.closures["*"+f.texts[variable]] = known
	}
}

// passesCallback reports whether call gives a known func to a stand-in, such as
// that of slices.SortFunc, which is likely to call it in a loop.
func (f *function) passesCallback(call *ssa.CallCommon, callee *ssa.Function) bool {
	isKnown := func(arg ssa.Value) bool { return f.knownCallee(arg).fn != nil }
	return f.plugin.site(callee.Pos()) == "" && slices.ContainsFunc(call.Args, isKnown)
}

// isPartOfRange reports whether a call starts a range over a function, or makes
// the iterator for one. Inlining both puts the loop's body inside the loop.
func (f *function) isPartOfRange(instr *ssa.Call) bool {
	startsRange := func(instr ssa.Instruction) bool {
		call, ok := instr.(*ssa.Call)
		if !ok || len(call.Call.Args) != 1 {
			return false
		}
		body, ok := call.Call.Args[0].(*ssa.MakeClosure)
		return ok && body.Fn.(*ssa.Function).Synthetic == rangeBody
	}
	return startsRange(instr) || slices.ContainsFunc(f.uses[instr], startsRange)
}

// rangeBody is what SSA construction calls the body of a range over a function.
const rangeBody = "range-over-func yield"

func (f *function) canInline(callee *ssa.Function) bool {
	info := f.summaryOf(callee)
	switch {
	case !info.inlinable || f.origin == nil && f.plugin.site(callee.Pos()) != "": // a panic in it could not be traced to a line
		return false
	case f.jumpTargets[callee] != nil:
		return true
	}
	for outer := f; outer.instance != nil; outer = outer.caller {
		if outer.fn == callee {
			return false
		}
	}
	return f.inlined+info.size <= limits.InterpretedInlining
}

// inlineMethods tests an interface for each of the plugin's types that it may
// hold, and inlines that type's method. Any other type gets an ordinary call.
func (f *function) inlineMethods(instr *ssa.Call) bool {
	call := &instr.Call
	targets := f.methodTargets(call)
	if len(targets) == 0 {
		return false
	}
	f.checkInvoked(call)
	f.withdrawOffer(nil)
	x, tab, args := f.inRegister(call.Value), f.tabOf(call.Value), each(call.Args, f.operand)
	results, done := f.define(instr), f.newBlockHere()
	for _, target := range targets {
		if !f.canInline(target) {
			continue
		}
		recv, other := target.Signature.Recv().Type(), f.newBlockHere()
		test := f.block
		f.block = f.newBlockHere()
		test.cond, test.next = tab+" == "+f.tabSymbol(call.Value.Type(), recv), []*block{f.block, other}
		f.inlineBody(results, target, append([]string{f.unbox(x, call.Value.Type(), recv)}, args...))
		f.block.next, f.block = []*block{done}, other
	}
	f.noteCall(DynamicCall)
	method := f.methodOf(call.Value, call.Method)
	f.callValue(results, method[0], append(method[1:], args...)...)
	f.block.next, f.block = []*block{done}, done
	for _, result := range results {
		delete(f.closures, result) // each method may return another
	}
	return true
}

// inlineBody writes a call of callee, and goes on in a new block after it.
func (f *function) inlineBody(results []string, callee *ssa.Function, args []string) {
	if f.isRecursive(callee) {
		f.jumpTo(results, callee, args)
		return
	}
	in := f.newInstance(callee)
	for i, arg := range args {
		if isRegister(arg) {
			in.params[i] = arg
		} else {
			f.assign(in.params[i:i+1], arg)
		}
	}
	f.block.next = []*block{in.entry}
	f.writeInstance(in, callee)
	f.block = in.exit
	for i, result := range results {
		f.assign([]string{result}, in.results[i])
		f.closures[result] = f.closures[in.results[i]]
	}
}

func (f *function) newInstance(callee *ssa.Function) *instance {
	params := append(each(callee.FreeVars, (*ssa.FreeVar).Type), each(callee.Params, (*ssa.Parameter).Type)...)
	return &instance{
		entry: f.newBlockHere(), exit: f.newBlockHere(),
		params: each(params, f.temp), results: each(members(callee.Signature.Results()), f.temp),
	}
}

func (f *function) writeInstance(in *instance, callee *ssa.Function) {
	f.inlined += f.summaryOf(callee).size
	each(callee.TypeArgs(), f.typeText) // names their local types while the declaring function is current
	g := f.newFunction(callee, f.code)
	g.caller, g.instance, g.origin, g.site = f, in, f.origin, f.site
	for _, b := range callee.Blocks {
		g.inLoop[b] = g.inLoop[b] || in.entry.inLoop
	}
	for i, v := range callee.FreeVars {
		g.texts[v] = in.params[i]
	}
	for i, v := range callee.Params {
		g.texts[v] = in.params[len(callee.FreeVars)+i]
	}
	in.entry.next = []*block{g.writeBlocks()}
	f.current = f.fn
}

// returnToCaller is the return statement of an instance.
func (f *function) returnToCaller(instr *ssa.Return) {
	for i, text := range f.values(instr.Results) {
		f.assign(f.instance.results[i:i+1], text)
		if f.summaryOf(f.fn).returns == 1 {
			f.closures[f.instance.results[i]] = f.closures[text]
		}
	}
	f.block.next = []*block{f.instance.exit}
}

// makeClosure writes the making of a closure, which is dropped again if every
// call of it is inlined.
func (f *function) makeClosure(instr *ssa.MakeClosure) {
	fn, captured := instr.Fn.(*ssa.Function), each(instr.Bindings, f.operand)
	regs := f.define(instr)
	f.callLowered(regs, fn, instr.Bindings)
	f.last().isPure = true
	f.closures[regs[0]] = closure{fn, captured}
}
