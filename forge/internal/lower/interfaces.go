package lower

import (
	"go/ast"
	"go/token"
	"go/types"
	"slices"
	"strconv"

	"golang.org/x/tools/go/ssa"

	"github.com/mentask-go/mentask/forge/internal/synth"
)

// Yaegi sees an interface value as a struct of its two words (synth.Words).
// Comparing the first, Tab, tests for nil or a concrete type; helpers do the rest.

// box returns v in an interface of type iface.
func (f *function) box(v ssa.Value, iface types.Type) string {
	f.expose(v.Type())
	value, boxed := f.value(v), []string{f.temp(iface)}
	if !f.canUseOperation(value) || !f.tryOperation(OpBox, boxed, f.tabSymbol(iface, v.Type()), value) {
		f.assign(boxed, callText(f.typedHelper("Box", f.anyParam(), f.viewsOf(iface), iface, v.Type()), value))
	}
	return boxed[0]
}

// changeInterface returns text, an interface of type from, as one of type to:
// nil if it is nil or lacks a method.
func (f *function) changeInterface(text string, from, to types.Type) string {
	isEmpty := func(t types.Type) bool { return t.Underlying().(*types.Interface).Empty() }
	if types.Identical(from, to) || isEmpty(from) && isEmpty(to) {
		return f.stabilize(text, to)
	}
	return f.callToTemp(to, f.typedHelper("Rebox", f.viewsOf(from), f.viewsOf(to), from, to), text)
}

// unboxByHelper returns what the interface in text holds, as a value of type typ.
func (f *function) unboxByHelper(param []synth.ID, text string, typ types.Type) string {
	return "*" + f.callToTemp(types.NewPointer(typ), f.unboxer(param, typ), text)
}

// unboxer returns the helper that gives the address of the typ in an interface.
func (f *function) unboxer(param []synth.ID, typ types.Type) string {
	return f.typedHelper("Unbox", param, f.viewsOf(types.NewPointer(typ)), typ)
}

// unbox returns the value of type typ that x, an interface of type iface, holds.
func (f *function) unbox(x string, iface, typ types.Type) string {
	pointer, star := typ, ""
	if !is[*types.Pointer](typ) {
		pointer, star = types.NewPointer(typ), "*"
	}
	// Data is a pointer itself, and points to a number, a string or a slice. For
	// other types it depends on their layout.
	isPlain := star == "" || is[*types.Slice](typ) || hasInfo(typ, types.IsConstType)
	if name := f.viewName(pointer); isPlain && isSymbol(name) {
		reg := f.copyToTemp(callText(name, x+".Data"), pointer)
		f.markAsMove(reg, x+".Data")
		return star + reg
	}
	return f.unboxByHelper(f.viewsOf(iface), x, typ)
}

func (p *program) tabSymbol(iface, dynamic types.Type) string {
	p.expose(dynamic)
	return p.symbol("Tab", Symbol{Kind: TabSymbol, Real: []synth.ID{p.real(iface), p.real(dynamic)}})
}

// tabOf returns a register with the Tab of the interface v.
func (f *function) tabOf(v ssa.Value) string {
	return f.deriveOnce(v, func(x string) string { return f.copyToTemp(x+".Tab", uintptrType) })
}

func (f *function) assert(instr *ssa.TypeAssert) {
	from, to := instr.X.Type(), instr.AssertedType
	x := f.inRegister(instr.X)
	var result, fails, holds string
	if types.IsInterface(to) {
		result = f.changeInterface(x, from, to)
		fails, holds = result+".Tab == "+f.zero(uintptrType), result+".Tab != "+f.zero(uintptrType)
	} else {
		tab, wanted := f.tabOf(instr.X), f.tabSymbol(from, to)
		fails, holds = tab+" != "+wanted, tab+" == "+wanted
	}
	if f.plugin.isName(instr.Pos()) { // not the author's, but the nil check of a method value
		f.failIf(fails, f.siteCall("NilPointer"))
		return
	}
	if !instr.CommaOk {
		f.failIf(fails, f.badAssertion(instr))
		if result == "" {
			result = f.stabilize(f.unbox(x, from, to), to)
		}
		f.texts[instr] = result
		return
	}
	if result == "" && f.postponeUnboxing(instr) {
		f.tuples[instr] = []string{"", holds}
		return
	}
	ok := f.copyToTemp(holds, boolType)
	if result == "" && f.usesFirst(instr) {
		result = f.temp(to)
		address := f.pinnedTemp(types.NewPointer(to))
		f.compute([]string{result}, "if "+ok+" { "+address+" = "+callText(f.unboxer(f.viewsOf(from), to), x)+"; "+
			result+" = *"+address+" } else { "+result+" = "+f.zero(to)+" }", ok+" "+x)
	}
	f.tuples[instr] = []string{result, ok}
}

// badAssertion returns the call that panics for a failed assertion.
func (f *function) badAssertion(instr *ssa.TypeAssert) string {
	x := instr.X
	// Where a type argument makes an assertion impossible, SSA construction first
	// converts to any. The panic names the interface that the author wrote.
	if widened, ok := x.(*ssa.ChangeInterface); ok && types.Identical(x.Type(), anyType) && !f.plugin.assertsFromAny(instr.Pos()) {
		x = widened.X
	}
	helper := f.typedHelper("BadAssertion", f.viewsOf(stringType, x.Type()), nil, x.Type(), instr.AssertedType)
	return callText(helper, strconv.Quote(f.site), f.inRegister(x))
}

// assertsFromAny reports whether the assertion at pos is written on an empty interface.
func (s *source) assertsFromAny(pos token.Pos) bool {
	for n := range ast.Preorder(s.files[0]) {
		if e, ok := n.(*ast.TypeAssertExpr); ok && e.Lparen == pos {
			return types.Identical(s.info.TypeOf(e.X).Underlying(), anyType)
		}
	}
	return true
}

// postponeUnboxing reports whether the ok of an assertion is used only to branch, and
// its value only where it succeeded, as in a type switch. If so, unboxAsserted gets
// the value in that branch.
func (f *function) postponeUnboxing(instr *ssa.TypeAssert) bool {
	b := instr.Block()
	test, ok := b.Instrs[len(b.Instrs)-1].(*ssa.If)
	if !ok || len(f.uses[instr]) != 2 || len(b.Succs[0].Preds) != 1 {
		return false
	}
	value, held := f.uses[instr][0].(*ssa.Extract), f.uses[instr][1].(*ssa.Extract)
	isElsewhere := func(user ssa.Instruction) bool { return !b.Succs[0].Dominates(user.Block()) }
	if value.Index != 0 || value.Block() != b || test.Cond != held || len(f.uses[held]) != 1 || slices.ContainsFunc(f.uses[value], isElsewhere) {
		return false
	}
	f.asserted[b.Succs[0]] = value
	return true
}

func (f *function) unboxAsserted(b *ssa.BasicBlock) {
	if value := f.asserted[b]; value != nil && len(f.uses[value]) > 0 {
		x := value.Tuple.(*ssa.TypeAssert).X
		f.texts[value] = f.stabilize(f.unbox(f.inRegister(x), x.Type(), value.Type()), value.Type())
	}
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
	x := f.inRegister(recv)
	sig := signature(append([]types.Type{unsafePointerType}, members(method.Signature().Params())...), members(method.Signature().Results()))
	finder := f.symbol("Method", Symbol{
		Kind: HelperSymbol, Value: "Method", Member: method.Name(), Real: []synth.ID{f.real(recv.Type())},
		Type: f.funcView(f.viewsOf(stringType, recv.Type()), f.viewsOf(sig)),
	})
	code := f.temp(sig)
	f.callValue([]string{code}, finder, f.siteText(), x)
	return []string{code, x + ".Data"}
}

// nilReceiver handles a call of a value's method on an interface that was directly
// made from a pointer. The compiler then dereferences the pointer itself, so a nil one
// gives a different panic message. It returns the test for nil, or "" for any other
// call.
func (f *function) nilReceiver(call *ssa.CallCommon) string {
	box, ok := call.Value.(*ssa.MakeInterface)
	if ok && is[*types.Pointer](box.X.Type()) && f.ssa.MethodSets.MethodSet(elem(box.X.Type())).Lookup(call.Method.Pkg(), call.Method.Name()) != nil {
		return f.inRegister(box) + ".Data == nil"
	}
	return ""
}
