package lower

import (
	"fmt"
	"go/types"
	"slices"
	"strings"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

func (f *function) call(instr *ssa.Call) {
	if f.inlineCall(instr) {
		return
	}
	common := &instr.Call
	switch callee := common.Value.(type) {
	case *ssa.Builtin:
		f.builtin(instr, callee.Name())
		return
	case *ssa.Function:
		if isCompiled(callee) {
			f.callCompiled(instr, callee)
			return
		}
		f.withdrawOffer(callee)
		f.noteCall(f.name(callee))
		f.callLowered(f.define(instr), callee, common.Args)
		return
	}
	if callee := common.StaticCallee(); callee != nil {
		f.noteCall(f.name(callee))
	} else {
		f.noteCall(DynamicCall)
		if common.IsInvoke() {
			f.checkInvoked(common)
		} else {
			f.checkNil(common.Value)
		}
	}
	parts := f.calleeAndArgs(common)
	f.withdrawOffer(common.StaticCallee())
	f.callValue(f.define(instr), parts[0], parts[1:]...)
}

func (f *function) checkInvoked(call *ssa.CallCommon) {
	if cond := f.nilReceiver(call); cond != "" {
		f.failIf(cond, f.siteCall("NilPointer"))
	}
}

// noteCall records that the current site calls callee, so that a panic in callee can
// be traced to it.
func (f *function) noteCall(callee string) {
	if f.origin != nil {
		f.origin.Calls[callee] = append(f.origin.Calls[callee], f.site)
	}
}

// noteComparison notes the site if comparing or hashing a typ can panic, and
// reports whether it can.
func (f *function) noteComparison(typ types.Type) bool {
	canPanic := pathTo(typ, types.IsInterface) != nil
	if canPanic {
		f.noteCall(Comparison)
	}
	return canPanic
}

// calleeAndArgs returns the func that a call is to, and then its arguments.
func (f *function) calleeAndArgs(call *ssa.CallCommon) []string {
	if builtin, ok := call.Value.(*ssa.Builtin); ok {
		return f.builtinHelper(builtin.Name(), call.Args)
	}
	if call.IsInvoke() {
		return append(f.methodOf(call.Value, call.Method), f.values(call.Args)...)
	}
	if fn, ok := call.Value.(*ssa.Function); ok {
		return append([]string{f.value(fn)}, f.values(call.Args)...)
	}
	return append([]string{f.inRegister(call.Value)}, f.values(call.Args)...)
}

// callValue calls a func that Yaegi takes for compiled code.
func (f *function) callValue(results []string, fn string, args ...string) {
	f.operationOrAssign(OpCall, results, f.parenthesizeFuncResult(results, callText(fn, args...)), append([]string{fn}, args...)...)
}

// parenthesizeFuncResult parenthesises a call that returns a func. Without that, Yaegi would
// replace the variable with a value that can never be assigned to again.
func (f *function) parenthesizeFuncResult(results []string, call string) string {
	if f.returnsFunc(results) {
		return "(" + call + ")"
	}
	return call
}

func (f *function) callCompiled(instr *ssa.Call, callee *ssa.Function) {
	args := instr.Call.Args
	view := f.view(withReceiverAsParam(callee.Signature))
	// Values of predeclared types are their own views, and need no boxing by us.
	if last := len(args) - 1; last >= 0 && f.arePredeclared(args[last]) {
		spec := f.specs[view]
		spec.In, spec.Variadic = append(slices.Clone(spec.In[:last]), f.real(args[last].Type())), true
		view, args = f.intern(spec), append(args[:last:last], f.varargs[args[last]]...)
	}
	name := f.compiled(callee, view)
	f.noteCall(name)
	texts := f.values(args)
	f.callValue(f.define(instr), name, texts...)
}

// arePredeclared reports whether slice is the arguments to a ...any, all of
// predeclared types.
func (f *function) arePredeclared(slice ssa.Value) bool {
	values := f.varargs[slice]
	return values != nil && types.Identical(elem(slice.Type()), anyType) && !slices.ContainsFunc(values, func(v ssa.Value) bool {
		_, basic := types.Unalias(v.Type()).(*types.Basic)
		return !basic
	})
}

// callLowered calls a lowered function, or the maker of a closure.
func (f *function) callLowered(results []string, callee *ssa.Function, args []ssa.Value) {
	texts := f.values(args)
	direct := callText(f.name(callee), texts...)
	// Yaegi does not pass an argument that equals zero, and so loses the sign
	// of -0. A call through a func value is slower but passes everything.
	var risks []string
	for i, arg := range args {
		if _, isConst := arg.(*ssa.Const); !isConst && firstFloat(arg.Type()) != nil {
			risks = append(risks, f.isFloatZero(f.stabilize(texts[i], arg.Type()), arg.Type()))
		}
	}
	if len(risks) == 0 {
		f.assign(results, direct)
		return
	}
	sig := withReceiverAsParam(callee.Signature)
	if len(callee.FreeVars) > 0 {
		sig = signature(each(callee.FreeVars, (*ssa.FreeVar).Type), []types.Type{callee.Signature})
	}
	fn := f.pinnedTemp(sig)
	cell := f.symbol("V", Symbol{Kind: FuncSymbol, Type: f.view(sig), Value: f.name(callee)})
	indirect := fmt.Sprintf("%s = *%s; %s", fn, cell, assignment(results, f.parenthesizeFuncResult(results, callText(fn, texts...))))
	risk := strings.Join(risks, " || ")
	f.compute(results, fmt.Sprintf("if %s { %s } else { %s }", risk, indirect, assignment(results, direct)), risk+direct)
}

func firstFloat(typ types.Type) []int {
	return pathTo(typ, func(t types.Type) bool { return hasInfo(t, types.IsFloat|types.IsComplex) })
}

// pathTo returns the path of fields and elements to the first part of typ that
// is wanted, or nil if there is none.
func pathTo(typ types.Type, wanted func(types.Type) bool) []int {
	if wanted(typ) {
		return []int{}
	}
	switch under := typ.Underlying().(type) {
	case *types.Struct:
		for i := range under.NumFields() {
			if rest := pathTo(under.Field(i).Type(), wanted); rest != nil {
				return append([]int{i}, rest...)
			}
		}
	case *types.Array:
		if rest := pathTo(under.Elem(), wanted); rest != nil && under.Len() > 0 {
			return append([]int{0}, rest...)
		}
	}
	return nil
}

// isFloatZero returns a condition that holds at least when text equals zero.
func (f *function) isFloatZero(text string, typ types.Type) string {
	if isSymbol(text) {
		text = f.copyToTemp(text, typ)
	}
	for _, i := range firstFloat(typ) {
		if s, ok := typ.Underlying().(*types.Struct); ok {
			text, typ = selector(text, f.fieldName(typ, i)), s.Field(i).Type()
		} else {
			text, typ = text+"[0]", elem(typ)
		}
	}
	return text + " == " + f.zero(typ)
}

// pack makes the slice of a variadic call's arguments.
func (f *function) pack(values []ssa.Value, slice types.Type) string {
	texts := f.values(values)
	if !types.Identical(elem(slice), anyType) {
		return f.copyToTemp(f.viewName(slice)+"{"+strings.Join(texts, ", ")+"}", slice)
	}
	reals := each(values, func(v ssa.Value) synth.ID {
		f.expose(v.Type())
		return f.real(v.Type())
	})
	view := f.intern(synth.Spec{Kind: synth.Func, In: []synth.ID{f.real(types.NewSlice(anyType))}, Out: f.viewsOf(slice), Variadic: true})
	return f.callToTemp(slice, f.symbol("Pack", Symbol{Kind: HelperSymbol, Value: "Pack", Type: view, Real: reals}), texts...)
}

// callToTemp calls a helper, and returns a new register with its result.
func (f *function) callToTemp(result types.Type, helper string, args ...string) string {
	reg := f.temp(result)
	f.callValue([]string{reg}, helper, args...)
	return reg
}
