package lower

import (
	"fmt"
	"go/ast"
	"go/types"

	"golang.org/x/tools/go/ssa"
)

// bodyWithDefers writes a function that defers. Yaegi's defer is not used: the
// body becomes a closure, which the helper Try runs before the deferred calls.
// The results live outside it, where they are read however the body ended.
func (f *function) bodyWithDefers() string {
	before, after := &block{}, &block{}
	f.outside, f.block = true, before
	f.defers = f.newRegister(register{typ: f.view(unsafePointerType), name: "defers"})
	for _, instr := range f.fn.Recover.Instrs {
		if load, ok := instr.(*ssa.UnOp); ok {
			f.alloc(load.X.(*ssa.Alloc))
		}
	}
	f.block = after
	f.writeBlock(f.fn.Recover)
	f.outside = false
	body := f.finish(f.writeBlocks(), false)
	return fmt.Sprintf("%s%s%s(func(defers %s) {\n%s})\n%s",
		f.declarations(true), f.lines(before), f.helper("Try"), f.viewName(unsafePointerType),
		body, f.lines(after))
}

func (f *function) deferCall(instr *ssa.Defer) {
	defers := f.defers
	if instr.DeferStack != nil {
		defers = f.value(instr.DeferStack)
	}
	call := f.calleeAndArgs(&instr.Call)
	if builtin, ok := instr.Call.Value.(*ssa.Builtin); ok && builtin.Name() == "recover" {
		if f.fn.Synthetic == rangeBody { // the claim that counts is the enclosing function's
			f.refuse("the interpreter cannot defer recover itself inside a range over a function", "defer a function that calls recover")
		}
		call = []string{f.helper("RecoverLater"), defers, f.claimed}
	}
	text := callText(f.helper("Defer"), append([]string{defers}, call...)...)
	if cond := f.nilReceiver(&instr.Call); cond != "" {
		text = fmt.Sprintf("if %s { %s(%s, %s, %q) } else { %s }", cond, f.helper("Defer"), defers, f.helper("NilPointer"), f.site, text)
	}
	f.emit("%s", text)
}

// Only a function that was itself deferred may recover. The interpreter offers
// the panic just before each deferred call, and a function that uses recover
// claims the offer on entry. Where an ordinary call might reach such a function
// first, the caller withdraws the offer. The library withdraws nothing, so such
// a function also has the interpreter check that the library is not its caller.

func (f *function) claimOffer() {
	if !recovers(f.fn) {
		return
	}
	helper := "Claim"
	if f.hasIndirectRecover {
		helper = "ClaimUnlessCalledBack"
	}
	f.claimed = f.copyToTemp(callText(f.helper(helper)), unsafePointerType)
}

// withdrawOffer writes the withdrawal before an ordinary call of callee, which is nil
// if it is not known.
func (f *function) withdrawOffer(callee *ssa.Function) {
	if f.hasIndirectRecover && !isWrapper(f.fn) && (callee == nil || isWrapper(callee) || recovers(callee)) {
		f.emit("%s()", f.helper("Claim"))
	}
}

func recovers(fn *ssa.Function) bool {
	for _, b := range fn.Blocks {
		for _, instr := range b.Instrs {
			if call, ok := instr.(ssa.CallInstruction); ok {
				if builtin, ok := call.Common().Value.(*ssa.Builtin); ok && builtin.Name() == "recover" {
					return true
				}
			}
		}
	}
	return false
}

// usesRecoverIndirectly reports whether recover is used anywhere but in a function
// literal that is deferred on the spot. The body of a range over a function is a
// function of its own.
func usesRecoverIndirectly(s *source) bool {
	loose := false
	ast.PreorderStack(s.files[0], nil, func(n ast.Node, stack []ast.Node) bool {
		id, ok := n.(*ast.Ident)
		if !ok || s.info.Uses[id] != types.Universe.Lookup("recover") {
			return true
		}
		for i := len(stack) - 1; i >= 2; i-- {
			if loop, ok := stack[i].(*ast.RangeStmt); ok && mayBeIterator(s.info.TypeOf(loop.X)) {
				break
			}
			if lit, ok := stack[i].(*ast.FuncLit); ok {
				deferred, ok := stack[i-2].(*ast.DeferStmt)
				loose = loose || !ok || deferred.Call.Fun != lit
				return true
			}
		}
		loose = true
		return true
	})
	return loose
}

// mayBeIterator reports whether typ is a func, or a type parameter that may be one.
func mayBeIterator(typ types.Type) bool { return is[*types.Signature](typ) || types.IsInterface(typ) }
