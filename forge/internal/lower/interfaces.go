package lower

import (
	"go/types"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// Yaegi sees an interface value as a struct of its two words (synth.Words).
// Comparing the first, Tab, tells nil and any concrete type; helpers do the rest.

// box returns v in an interface of type iface.
func (f *function) box(v ssa.Value, iface types.Type) string {
	f.expose(v.Type())
	helper := f.typedHelper("Box", f.anything(), f.viewsOf(iface), iface, v.Type())
	return f.copied(callText(helper, f.value(v)), iface)
}

// changeInterface returns text, an interface of type from, as one of type to:
// nil if it is nil or lacks a method.
func (f *function) changeInterface(text string, from, to types.Type) string {
	isEmpty := func(t types.Type) bool { return t.Underlying().(*types.Interface).Empty() }
	if types.Identical(from, to) || isEmpty(from) && isEmpty(to) {
		return f.stable(text, to)
	}
	return f.copied(callText(f.typedHelper("Rebox", f.viewsOf(from), f.viewsOf(to), from, to), text), to)
}

// contents returns what the interface in text holds, as a value of type typ.
func (f *function) contents(param []synth.ID, text string, typ types.Type) string {
	return "*" + f.copied(f.contentsAddress(param, text, typ), types.NewPointer(typ))
}

func (f *function) contentsAddress(param []synth.ID, text string, typ types.Type) string {
	return callText(f.typedHelper("Unbox", param, f.viewsOf(types.NewPointer(typ)), typ), text)
}

func (f *function) assert(instr *ssa.TypeAssert) {
	from, to := instr.X.Type(), instr.AssertedType
	x := f.variable(instr.X)
	var result, fails, holds string
	if types.IsInterface(to) {
		result = f.changeInterface(x, from, to)
		fails, holds = result+".Tab == "+f.zero(uintptrType), result+".Tab != "+f.zero(uintptrType)
	} else {
		f.expose(to)
		tab := f.symbol("Tab", Symbol{Kind: TabSymbol, Real: []synth.ID{f.real(from), f.real(to)}})
		fails, holds = x+".Tab != "+tab, x+".Tab == "+tab
	}
	if f.plugin.isName(instr.Pos()) { // not the author's, but the nil check of a method value
		f.failIf(fails, f.siteCall("NilPointer"))
		return
	}
	if !instr.CommaOk {
		f.failIf(fails, callText(f.typedHelper("BadAssertion", f.viewsOf(stringType, from), nil, from, to), strconv.Quote(f.site), x))
		if result == "" {
			result = f.copied(f.contents(f.viewsOf(from), x, to), to)
		}
		f.texts[instr] = result
		return
	}
	ok := f.copied(holds, boolType)
	if result == "" && f.usesFirst(instr) {
		result = f.temp(to)
		address := f.pinned(types.NewPointer(to))
		f.compute([]string{result}, "if "+ok+" { "+address+" = "+f.contentsAddress(f.viewsOf(from), x, to)+"; "+
			result+" = *"+address+" } else { "+result+" = "+f.zero(to)+" }", ok+" "+x)
	}
	f.tuples[instr] = []string{result, ok}
}

// usesFirst reports whether anything reads the first member of a tuple.
func (f *function) usesFirst(tuple ssa.Value) bool {
	for _, user := range f.uses[tuple] {
		if part := user.(*ssa.Extract); part.Index == 0 && len(f.uses[part]) > 0 {
			return true
		}
	}
	return false
}

// methodOf returns the code of an interface's method, and the receiver it takes.
func (f *function) methodOf(recv ssa.Value, method *types.Func) []string {
	x := f.variable(recv)
	sig := signature(append([]types.Type{wordType}, members(method.Signature().Params())...), members(method.Signature().Results()))
	finder := f.symbol("Method", Symbol{
		Kind: HelperSymbol, Value: "Method", Member: method.Name(), Real: []synth.ID{f.real(recv.Type())},
		Type: f.funcView(f.viewsOf(stringType, recv.Type()), f.viewsOf(sig)),
	})
	code := f.temp(sig)
	f.callValue([]string{code}, finder, strconv.Quote(f.site), x)
	return []string{code, x + ".Data"}
}

// nilReceiver is for a call of a value's method on an interface that was plainly
// made from a pointer. The compiler then dereferences that itself, which words a
// nil one differently. It returns the test for that, or "" for any other call.
func (f *function) nilReceiver(call *ssa.CallCommon) string {
	box, ok := call.Value.(*ssa.MakeInterface)
	if ok && is[*types.Pointer](box.X.Type()) && f.ssa.MethodSets.MethodSet(elem(box.X.Type())).Lookup(call.Method.Pkg(), call.Method.Name()) != nil {
		return f.variable(box) + ".Data == nil"
	}
	return ""
}
